# What each code of a tally, a row error or a `stop_reason` means, as readers are told it.

# Personas
breaks_a_rule: its fields break one of the domain's rules
implausible: the validating model found it implausible
unreadable_validation: the validating model's verdict could not be read
duplicate: the same as an earlier one
no_persona: no usable persona could be written
unreadable_brief: the writer's reply lacks a persona or a goal
unrelated_brief: it is not about the lines that it was written from
quotes_the_lines: it quotes the lines that it was written from

# Replies and dialogues
empty_line: a line has no text
cut_short: it reached the limit of tokens
reasoning_only: the server put the whole reply in its reasoning field
tool_call: the reply is a tool call with no text
content_filter: the provider's content filter refused it
left_early: the client left before the dialogue could end
preface: a preface stood before the line
speaks_for_partner: a speaker wrote its partner's line
refusal: a speaker refuses to play its role
ai_disclosure: the client says that it is an AI
prompt_leak: a speaker repeats its instructions
reasoning_tags: a line holds a model's reasoning
template_tokens: a line holds a chat template's tokens
call_failed: a call to a model failed
too_short: fewer than two lines
alternation: the speakers do not take turns
filter: it does not meet the filter
credentials: a key, password or card number
contact_details: contact details, such as an e-mail address or a phone number

# Why a dialogue stopped
natural: it came to a natural end
max_turns: it reached the limit of turns
context_limit: it filled a model's context
loop: it only repeated itself
agent_error: the agent under test failed
transfer: the client was handed to someone else
out_of_scope: the client's scenario did not say how to go on

# Redaction
credential: a key, password or card number
email: an e-mail address
phone: a phone number
address: a street address
url: a link

# Imports
empty: the dialogue has no text
one_speaker: only one side speaks
unreadable: its turns could not be read
unknown_keys: its turns have no known keys
no_speaker_names: its turns name no speaker
unknown_speakers: its client could not be told
third_speaker: a third person speaks
too_long: the dialogue is too long
persona_too_long: its persona is too long
no_ecp_baseline: it belongs to a CONCAT baseline
line_empty: a turn with no text
line_without_speaker: text that nobody says
line_stage_direction: a stage direction between two turns
line_of_a_tool: a tool's result with no call, or a call of the client's
line_of_the_system: a system message in mid-dialogue
part_that_is_no_text: a part of a message that is not text
reasoning_text: a responder's reasoning
annotation_tag: an annotator's tag
no_reply: nobody answers its first message
line_of_another_branch: a message on a branch that was not taken
line_repeated: a row that repeats an utterance, as for each annotator
line_private: an agent's private note
stop_token: a simulator's token that ends the dialogue
