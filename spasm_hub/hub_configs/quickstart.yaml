# The whole pipeline on a laptop, with no key and no GPU.
# A model this small cannot judge, so rules validate the personas and end the dialogues, and a
# cross-encoder gives the scores. A corpus worth training on needs a larger model: see `local`.
seed: 0
models:
  smol: {engine: transformers, model: HuggingFaceTB/SmolLM2-360M-Instruct}
  nli: {engine: nli}  # With no `model`, the default one for the domains' language.
pairings:
  - {client: smol, responder: smol}
domains: [advice, mental_health, education, open_ended]
history: [ecp, concat]
personas: {count: 8}
dialogues_per_persona: 1
# A model this small repeats itself in longer dialogues or at temperature 0, and rambles when hotter.
turns: {max: 3, detector: rules}
replies: {max_tokens: 64, trim: true}
judge: {model: nli, metrics: [prompt_to_line, line_to_line]}
