import type { BunPlugin } from "bun";

const SCHEMA_DECLARATION = /^const (\w+Schema) = ([\s\S]*?);$(?=\n(?:\/|const |function |\n))/gm;

function edited(path: string, source: string, edit: (text: string) => string): string {
  const result = edit(source);
  if (result === source) throw new Error(`${path} has changed, and scripts/slim-sdk.ts no longer applies to it.`);
  return result;
}

/**
 * The SDK builds some two hundred schemas as it loads, a quarter of a cold call's time, and a client uses a tenth.
 * Neither edit changes what the SDK does; they only let the bundler see which schemas nothing uses.
 */
export const slimSdk: BunPlugin = {
  name: "slim-sdk",
  setup(build) {
    const rewrite = (filter: RegExp, edit: (text: string) => string): unknown =>
      build.onLoad({ filter }, async ({ path }) => ({
        contents: edited(path, await Bun.file(path).text(), edit),
        loader: "js",
      }));
    // Building a schema has no side effect.
    rewrite(/@modelcontextprotocol\/core\/dist\/(?:schemas|auth)-[\w-]+\.mjs$/, (text) =>
      text.replace(SCHEMA_DECLARATION, "const $1 = /* @__PURE__ */ (() => $2)();"),
    );
    // One check goes through a table of all the schemas.
    rewrite(/@modelcontextprotocol\/client\/dist\/public-CN[\w-]+\.mjs$/, (text) =>
      text.replace(
        /^([\s\S]*)isSpecType\.Implementation\((\w+)\)/,
        'import { ImplementationSchema } from "@modelcontextprotocol/core";\n$1ImplementationSchema.safeParse($2).success',
      ),
    );
  },
};
