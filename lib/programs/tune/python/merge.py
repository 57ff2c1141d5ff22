"""Writes the base model, with the adapter in out/ merged into it, to merged/."""
import torch
from peft import AutoPeftModelForCausalLM
from transformers import AutoTokenizer

model = AutoPeftModelForCausalLM.from_pretrained("out/adapter", dtype=torch.bfloat16)
base = model.active_peft_config.base_model_name_or_path
model.merge_and_unload().save_pretrained("merged")
AutoTokenizer.from_pretrained(base).save_pretrained("merged")
