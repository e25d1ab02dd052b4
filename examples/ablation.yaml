# SPASM's ablation at a size for two CPU cores: ECP against CONCAT on the same personas and seeds.
# The model has only 360 million parameters. On a CPU without bfloat16, set both dtypes to float32.
seed: 0
models:
  smol: {engine: transformers, model: HuggingFaceTB/SmolLM2-360M-Instruct, dtype: bfloat16}
  nli: {engine: nli, model: MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli, dtype: bfloat16}
pairings:
  - {client: smol, responder: smol}
domains: [advice]
history: [ecp, concat]
personas: {count: 40}
dialogues_per_persona: 2
turns: {max: 6, detector: none}
replies: {temperature: 0, max_tokens: 64, trim: true}
judge: {model: nli, metrics: [prompt_to_line, line_to_line, echo, drift], every: 2}
dataset:
  name: "ECP ablation on a very small model: SmolLM2-360M-Instruct"
  splits: {validation: 0.1, test: 0.2}
