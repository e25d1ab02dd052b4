# A few dialogues from each shipped domain, on a model that a CPU with 16 GB of memory can run.
# On a CPU without bfloat16, set the dtype to float32, which takes twice the memory.
seed: 0
models:
  smol3: {engine: transformers, model: HuggingFaceTB/SmolLM3-3B, dtype: bfloat16, cache_gib: 2}
  nli: {engine: nli}
pairings:
  - {client: smol3, responder: smol3}
domains: [advice, education, mental_health, open_ended, support]
personas: {count: 15}
turns: {max: 4}
replies: {max_tokens: 110, trim: true}
judge: {model: nli, metrics: [prompt_to_line, line_to_line]}
dataset:
  name: Fifteen dialogues from SmolLM3-3B
