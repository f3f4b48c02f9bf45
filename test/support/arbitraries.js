import fc from "fast-check";

/** `TMCP_FUZZ_RUNS` and `TMCP_FUZZ_SEED` turn the quick property tests into a long fuzzing run. */
export const check = (property, runs = 300) =>
  fc.assert(property, {
    seed: Number(process.env.TMCP_FUZZ_SEED ?? 20270102),
    numRuns: Number(process.env.TMCP_FUZZ_RUNS ?? runs),
  });

const AWKWARD = [
  ...["a", " ", "\n", "\t", '"', "\\", "/", "$", "n", "u", "\\u", "\u0000", "\u001b", "\u007f", "\u0085"],
  ...["é", "語", "😀", "\u2028", "\ud83d", "\ude00", "QUJDREVG", "word "],
];

const pieces = fc.array(fc.constantFrom(...AWKWARD), { maxLength: 8 }).map((parts) => parts.join(""));
export const strings = fc.oneof(
  pieces,
  fc.tuple(pieces, pieces, fc.integer({ min: 1, max: 900 })).map(([head, unit, times]) => head + unit.repeat(times)),
  fc
    .tuple(fc.constantFrom(200, 333, 1550), fc.integer({ min: -6, max: 2 }))
    .map(([size, off]) => "x".repeat(size + off)),
);

const markerKeys = fc
  .tuple(fc.constantFrom(1, 1, 2, 3, 192, 193, 194, 195), fc.constantFrom("chunks", "json"))
  .map(([dollars, name]) => "$".repeat(dollars) + name);
const keys = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.constantFrom("a", "b", "type", "text", "content", "__proto__", "constructor", "$ref", ""),
  },
  { weight: 2, arbitrary: markerKeys },
  strings,
);

const escapeAll = (text) => text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
const spelled = (texts) =>
  fc.tuple(texts, fc.nat(5)).map(([text, style]) => (style === 0 ? `"${escapeAll(text)}"` : JSON.stringify(text)));
const space = fc.constantFrom("", "", "", "", " ", "\n  ", "\r\n\t");
const numbers = fc.oneof(
  fc.constantFrom("0", "-0", "1.0", "1e3", "-1.5E-7", "7960607143101464576", "0.1000000000000000055511"),
  fc.integer({ min: 1, max: 2000 }).map((digits) => `0.${"9".repeat(digits)}`),
);

const list = (open, close, items) =>
  fc
    .tuple(fc.array(items, { maxLength: 5 }), space)
    .map(([all, gap]) => `${open}${gap}${all.join(`${gap},${gap}`)}${gap}${close}`);

/** JSON as text, with its own white space, escapes, repeated keys and digits. */
export const { value: jsonTexts, object: objectTexts } = fc.letrec((tie) => ({
  value: fc.oneof(
    { depthSize: "small", maxDepth: 4 },
    fc.oneof(spelled(strings), numbers, fc.constantFrom("true", "false", "null")),
    list("[", "]", tie("value")),
    tie("object"),
    fc
      .tuple(tie("value"), fc.integer({ min: 1, max: 150 }), fc.boolean())
      .map(([inner, depth, isArray]) =>
        isArray
          ? `${"[".repeat(depth)}${inner}${"]".repeat(depth)}`
          : `${'{"k":'.repeat(depth)}${inner}${"}".repeat(depth)}`,
      ),
  ),
  object: list(
    "{",
    "}",
    fc.tuple(spelled(keys), space, tie("value")).map(([key, gap, value]) => `${key}${gap}:${gap}${value}`),
  ),
}));

const blocks = fc.oneof(
  spelled(strings).map((text) => `{"type":"text","text":${text}}`),
  objectTexts,
);

/** The text of a tool's result. */
export const resultTexts = fc.oneof(
  objectTexts,
  fc
    .tuple(list("[", "]", blocks), jsonTexts)
    .map(([content, data]) => `{"content":${content},"structuredContent":${data}}`),
);

export const budgets = fc.constantFrom(200, 201, 333, 1550);

/** Sizes by which to cut a stream. */
export const cuts = fc.array(fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: 3000 })), {
  minLength: 1,
});

export function cut(bytes, sizes) {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1).length) {
    chunks.push(Buffer.from(bytes.subarray(at, at + sizes[chunks.length % sizes.length])));
  }
  return chunks;
}
