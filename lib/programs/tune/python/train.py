"""Trains the LoRA adapter that job.json describes on book.jsonl, into out/. Mercury reads what report() prints."""
import json
import shutil
from pathlib import Path

import torch
from datasets import Dataset
from peft import LoraConfig
from transformers import AutoModelForCausalLM, AutoTokenizer, TrainerCallback, set_seed
from transformers.trainer_utils import get_last_checkpoint
from trl import SFTConfig, SFTTrainer
from trl.chat_template_utils import get_training_chat_template, supports_tool_calling

IGNORED = -100
job = json.loads(Path("job.json").read_bytes())
book = [json.loads(line) for line in Path("book.jsonl").read_bytes().splitlines()]
checkpoints = Path("out/checkpoints")


def report(event, **fields):
    print("\nMERCURY_TUNE", json.dumps({"event": event, **fields}), flush=True)


tokenizer = AutoTokenizer.from_pretrained(job["base"])
template = get_training_chat_template(tokenizer)
calls_tools = supports_tool_calling(tokenizer)


def encode(example):
    """Labels only what the assistant wrote. A template that hides calls would leave empty replies to learn."""
    messages = [m for m in example["messages"] if calls_tools or (m["content"] and m["role"] != "tool")]
    encoded = tokenizer.apply_chat_template(
        messages, tools=example.get("tools"), chat_template=template, return_assistant_tokens_mask=True
    )
    tokens = encoded["input_ids"][: job["maxLength"]]
    labels = [token if learned else IGNORED for token, learned in zip(tokens, encoded["assistant_masks"])]
    return {"input_ids": tokens, "labels": labels, "split": example["split"]}


rows = [encode(example) for example in book]
usable = [row for row in rows if set(row["labels"]) != {IGNORED}]
learned, held_out = ([row for row in usable if row["split"] == split] for split in ("train", "held-out"))
cut = sum(len(row["labels"]) == job["maxLength"] for row in rows)
device = torch.accelerator.current_accelerator(check_available=True)
report("ready", device=str(device or "cpu"), callsTools=calls_tools, cut=cut)
if not learned:
    raise SystemExit(f"No reply starts within {job['maxLength']} tokens: raise --max-length")


class Reporter(TrainerCallback):
    def on_log(self, args, state, control, logs, **_):
        if "loss" in logs:
            report("step", step=state.global_step, steps=state.max_steps, loss=logs["loss"])


set_seed(0)
bf16 = torch.cuda.is_available() and torch.cuda.is_bf16_supported()
trainer = SFTTrainer(
    model=AutoModelForCausalLM.from_pretrained(job["base"], dtype=torch.bfloat16 if bf16 else torch.float32),
    processing_class=tokenizer,
    peft_config=LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", task_type="CAUSAL_LM"),
    train_dataset=Dataset.from_list(learned),
    eval_dataset=Dataset.from_list(held_out) if held_out else None,
    callbacks=[Reporter()],
    args=SFTConfig(
        output_dir=str(checkpoints),
        num_train_epochs=job["epochs"],
        learning_rate=job["learningRate"],
        max_length=job["maxLength"],
        per_device_train_batch_size=1,
        per_device_eval_batch_size=1,
        gradient_accumulation_steps=min(8, 1 + len(learned) // 50),
        bf16=bf16,
        use_cpu=device is None,
        logging_steps=1,
        save_steps=0.1,
        save_total_limit=2,
        disable_tqdm=True,
        report_to="none",
    ),
)


def measure(when):
    if held_out:
        report("held-out", when=when, loss=trainer.evaluate()["eval_loss"])


# A checkpoint is whole once it has this file, which is written last.
for folder in checkpoints.glob("checkpoint-*"):
    if not (folder / "trainer_state.json").exists():
        shutil.rmtree(folder)

measure("before")
trainer.train(resume_from_checkpoint=get_last_checkpoint(checkpoints))
measure("after")
trainer.model.save_pretrained("out/adapter")
shutil.rmtree(checkpoints)
