"""The words that a stored message may have. None is a name, a number or a private matter."""

_WORDS = """
a abort aborted access account active after again ai all allowed already an and anthropic api are
argument arguments at attempt attempts auth authentication authorization authorized available azure
bad balance be because bedrock been before being below billing blocked body broken budget busy but
by call called calling calls can cancel canceled cancelled cannot cant capacity certificate
character chat check circuit client closed code cohere command complete completion concurrent
connect connecting connection contact content context converse could credentials credit credits
current currently daily day deadline decode deepseek denied deployment deployments deprecated
details dial did disabled disconnected dns do does doesnt down due during econnrefused econnreset
empty end ended endpoint endpoints engine enotfound entity eof error errors etimedout exceed
exceeded exceeds exception execution exhausted exit expected expired fail failed failure fetch
field file filter filtered finish flagged for forbidden format found from funds gateway gemini
generate google groq had handshake has have high hit host hour http https httpx image in incomplete
incorrect input insufficient internal invalid invoke is isnt it its json key large later length
limit limited limits lite litellm llm load loading long loop low malformed many max maximum memory
message messages method min minute missing mistral model models moderation month monthly more must
network no not object occurred of ollama on open openai openrouter operation or organization out
output overloaded parameter parameters parse payload payment peer per permission pipe plan please
policy precondition process processing project prompt protocol provided provider proxy quota rate
reached react read ready reason received reduce refused region rejected remote request requested
requests required requires reset resolve resource response retries retry returned route router rpm
runtime safety schema second seconds server service signal size slow socket ssl status stream such
support supported tcp temporarily terminated than that the this throttled throttling time timed
timeout tls to token tokens too tool tpm traffic truncated try turn type unable unauthenticated
unauthorized unavailable unexpected unknown unprocessable unreachable unsupported upstream usage
valid validation value vertex violation wait was when while window with would write you your
"""
ERROR_WORDS = frozenset(_WORDS.split())
