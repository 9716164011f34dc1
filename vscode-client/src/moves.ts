/** Keeps a setup pointing at its program and its profiles when files or folders move. */

import { posix } from "node:path";
import type { Conditions } from "./commands";
import type { Setup } from "./setup";

/** The paths of a file's or a folder's URI, before and after. */
export interface Move {
  from: string;
  to: string;
}

export function pathAfter(path: string, moves: Move[]): string {
  const move = moves.find(({ from }) => `${path}/`.startsWith(`${from}/`));
  return move ? move.to + path.slice(move.from.length) : path;
}

/** A profile is named from the folder of `program`, so a move of either changes its name. */
export function withMovedProfiles(setup: Setup, program: string, moves: Move[]): Setup {
  const [folder, newFolder] = [posix.dirname(program), posix.dirname(pathAfter(program, moves))];

  function follow(conditions: Conditions): Conditions {
    const { options } = conditions;
    if (!options.profile) {
      return conditions;
    }
    const path = posix.resolve(folder, String(options.profile));
    const profile = posix.relative(newFolder, pathAfter(path, moves));
    return { ...conditions, options: { ...options, profile } };
  }

  return {
    ...setup,
    conditions: follow(setup.conditions),
    aside: setup.aside && follow(setup.aside),
  };
}
