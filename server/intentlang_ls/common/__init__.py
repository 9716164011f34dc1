"""Helpers that know nothing of IntentLang."""
