# What the card says of each config and column. A config that is not here is a domain's, and the
# columns of metrics are described by their declarations.
configs:
  default: Every dialogue but the no-ECP ones
  ecp: Dialogues written with ECP, of all domains
  no_ecp: The CONCAT baseline, of all domains
  personas: One row per persona
  sft: The client's lines that are good examples, as prompt and completion
  kto: The client's scored lines, as prompt, completion and label
  responder_sft: The responder's lines that are good examples, as prompt and completion
  responder_kto: The responder's scored lines, as prompt, completion and label

dialogues:
  id: A hash of the dialogue
  persona_id: A hash of the persona. It decides the split
  domain: The kind of conversation
  history: ecp, concat or imported
  pairing: The recipe's names for the client and the responder
  dialogue_index: With persona_id, domain and pairing, it joins a dialogue to its twin in the other history mode
  persona: The description that the client was given
  persona_fields: The names and values behind that description
  scenario: What this one dialogue is about, as names and values
  messages: The dialogue. The client's role is user, and the responder's is assistant
  tool_calls: The responder's calls of its tools, which the client did not see. Each has its name, arguments, result, and the index in messages of the line that followed it
  num_turns: Utterances of both speakers
  stop_reason: Why it ended, such as natural or max_turns
  agent_error: The type of the error of the agent under test, if the dialogue ended in one
  scored_lines: Lines that a judge or a function scored
  turn_scores: The scores of each line, by its index in messages, with the judge's reasons and any answers given aside
  client_model: The model that played the persona
  responder_model: The model that answered it
  judge_model: The model that scored it
  client_prompt: The client's system prompt
  responder_prompt: The responder's system prompt. It is empty for an agent that brought its own
  opening_cue: What prompted the first line. It is no part of the dialogue
  language: The language that its domain or import states
  regenerations: Replies that were generated again
  redacted_lines: Positions in messages of lines in which something was redacted
  source: Where an imported dialogue, or the one behind its persona, came from

personas:
  persona_id: As in the dialogues
  domains: The domains that it speaks in
  persona: Its description
  persona_fields: The names and values behind that description
  questions: Multiple-choice questions about it, with their options and the position of the right one

# For all the tables of training rows.
training:
  prompt: What the speaker saw. Its own lines have the role assistant here
  completion: The speaker's next line, or a responder's call of a tool
  label: Whether that line passed its scores and copies no earlier line
  domain: The kind of conversation
  dialogue_id: The id of its dialogue
