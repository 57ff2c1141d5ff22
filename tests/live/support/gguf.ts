// Rewrites a Llama-shaped bfloat16 checkpoint as GGUF. llama.cpp's own converter would need Python and PyTorch.
import { Buffer } from "node:buffer";
import { appendFileSync, closeSync, openSync, readdirSync, readFileSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const ALIGNMENT = 32;
const VALUE_TYPES = { u32: 4, i32: 5, f32: 6, text: 8, list: 9 };
const TENSOR_TYPES = { f32: 0, bf16: 30 };
const TOKEN_TYPES = { normal: 1, control: 3, added: 4 };

const TENSOR_NAMES = [
  ["model.embed_tokens", "token_embd"],
  ["model.norm", "output_norm"],
  ["model.layers", "blk"],
  ["input_layernorm", "attn_norm"],
  ["post_attention_layernorm", "ffn_norm"],
  ["self_attn.o_proj", "attn_output"],
  [/self_attn\.([qkv])_proj/, "attn_$1"],
  [/mlp\.(gate|up|down)_proj/, "ffn_$1"],
];

const bytesOf = (array) => Buffer.from(array.buffer);
const encode = {
  u32: (value) => bytesOf(Uint32Array.of(value)),
  i32: (value) => bytesOf(Int32Array.of(value)),
  u64: (value) => bytesOf(BigUint64Array.of(BigInt(value))),
  f32: (value) => bytesOf(Float32Array.of(value)),
  text: (value) => Buffer.concat([encode.u64(Buffer.byteLength(value)), Buffer.from(value)]),
};
const padded = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);

function encodeSetting([key, type, value]) {
  const head = Array.isArray(value)
    ? [encode.u32(VALUE_TYPES.list), encode.u32(VALUE_TYPES[type]), encode.u64(value.length)]
    : [encode.u32(VALUE_TYPES[type])];
  return Buffer.concat([encode.text(key), ...head, ...[value].flat().map(encode[type])]);
}

/** What llama.cpp calls each kind of model's way of splitting words. */
const SPLITTERS = { llama: "smollm", smollm3: "smaug-bpe" };

function settingsOf(config, { model: { vocab, merges }, added_tokens }, template) {
  const kind = config.model_type;
  const tokens = [];
  for (const [token, id] of Object.entries(vocab)) tokens[id] = [token, "normal"];
  for (const { id, content, special } of added_tokens) tokens[id] = [content, special ? "control" : "added"];
  return [
    ["general.architecture", "text", kind],
    [`${kind}.context_length`, "u32", config.max_position_embeddings],
    [`${kind}.block_count`, "u32", config.num_hidden_layers],
    [`${kind}.embedding_length`, "u32", config.hidden_size],
    [`${kind}.feed_forward_length`, "u32", config.intermediate_size],
    [`${kind}.attention.head_count`, "u32", config.num_attention_heads],
    [`${kind}.attention.head_count_kv`, "u32", config.num_key_value_heads],
    [`${kind}.attention.layer_norm_rms_epsilon`, "f32", config.rms_norm_eps],
    [`${kind}.rope.freq_base`, "f32", config.rope_theta],
    ["tokenizer.ggml.model", "text", "gpt2"],
    ["tokenizer.ggml.pre", "text", SPLITTERS[kind]],
    ["tokenizer.ggml.tokens", "text", tokens.map(([token]) => token)],
    ["tokenizer.ggml.token_type", "i32", tokens.map(([, type]) => TOKEN_TYPES[type])],
    ["tokenizer.ggml.merges", "text", merges.map((pair) => [pair].flat().join(" "))],
    ["tokenizer.ggml.bos_token_id", "u32", config.bos_token_id],
    ["tokenizer.ggml.eos_token_id", "u32", config.eos_token_id],
    ...template ? [["tokenizer.chat_template", "text", template]] : [],
  ];
}

/** Within each head, llama.cpp rotates neighbouring rows together, where the checkpoint pairs its two halves. */
function interleaved(bytes, rows, headRows) {
  const width = bytes.length / rows;
  return Buffer.concat(Array.from({ length: rows }, (_, row) => {
    const within = row % headRows;
    const from = row - within + (within % 2) * (headRows / 2) + Math.floor(within / 2);
    return bytes.subarray(from * width, (from + 1) * width);
  }));
}

const widened = (bytes) =>
  bytesOf(Uint32Array.from({ length: bytes.length / 2 }, (_, at) => bytes.readUInt16LE(at * 2) << 16));

/** A checkpoint can be larger than any one buffer. */
function bytesAt(file, position, length) {
  const [bytes, descriptor] = [Buffer.alloc(length), openSync(file, "r")];
  for (let done = 0; done < length;) done += readSync(descriptor, bytes, done, length - done, position + done);
  closeSync(descriptor);
  return bytes;
}

function tensorsOf(file, config) {
  const start = 8 + Number(bytesAt(file, 0, 8).readBigUInt64LE());
  const { __metadata__, ...entries } = JSON.parse(bytesAt(file, 8, start - 8).toString());
  return Object.entries(entries).map(([source, { shape, data_offsets: [from, to] }]) => {
    const name = TENSOR_NAMES.reduce((name, [old, renamed]) => name.replace(old, renamed), source);
    const bytes = bytesAt(file, start + from, to - from);
    if (shape.length === 1) return { name, shape, type: "f32", bytes: widened(bytes) };
    const headRows = config.hidden_size / config.num_attention_heads;
    return {
      name,
      shape,
      type: "bf16",
      bytes: /attn_[qk]\./.test(name) ? interleaved(bytes, shape[0], headRows) : bytes,
    };
  });
}

/** Converts the checkpoint in `folder`, as Hugging Face serves it, to the file `target`. */
export function writeGguf(folder, target) {
  const json = (name) => JSON.parse(readFileSync(join(folder, name), "utf8"));
  const config = json("config.json");
  const settings = settingsOf(config, json("tokenizer.json"), json("tokenizer_config.json").chat_template);
  const tensors = readdirSync(folder).filter((name) => name.endsWith(".safetensors"))
    .flatMap((name) => tensorsOf(join(folder, name), config));

  const head = [
    Buffer.from("GGUF"),
    encode.u32(3),
    encode.u64(tensors.length),
    encode.u64(settings.length),
    ...settings.map(encodeSetting),
  ];
  let offset = 0;
  for (const { name, shape, type, bytes } of tensors) {
    head.push(encode.text(name), encode.u32(shape.length), ...shape.toReversed().map(encode.u64));
    head.push(encode.u32(TENSOR_TYPES[type]), encode.u64(offset));
    offset += padded(bytes).length;
  }
  writeFileSync(target, padded(Buffer.concat(head)));
  for (const { bytes } of tensors) appendFileSync(target, padded(bytes));
}
