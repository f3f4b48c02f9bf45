import { upperSnake } from "../../manifest/names.ts";
import type { Reference } from "../../manifest/template.ts";

/** Collects one server's secrets and names their variables. */
export class Vault {
  readonly secrets = new Map<string, string>();
  /** The variables whose values moved only because nobody has committed them. */
  readonly settings = new Set<string>();
  readonly notes: string[] = [];
  readonly #server: string;
  readonly #taken: Set<string>;
  readonly #hasOneDefault: (name: string) => boolean;

  /** `taken` is shared between servers, and grows. */
  constructor(server: string, taken: Set<string>, hasOneDefault: (name: string) => boolean) {
    this.#server = server;
    this.#taken = taken;
    this.#hasOneDefault = hasOneDefault;
  }

  /** Gives the name of the variable that now holds the value. */
  keep(key: string, value: string): string {
    for (let count = 1; ; count++) {
      // The number goes before the key, so that the name still ends in the word that marks a credential.
      const name = ["TMCP", upperSnake(this.#server), ...(count > 1 ? [count] : []), upperSnake(key)].join("_");
      if (this.#taken.has(name) && this.secrets.get(name) !== value) continue;
      this.#taken.add(name);
      this.secrets.set(name, value);
      return name;
    }
  }

  /**
   * References do not nest, so a secret default is kept under its variable's own name, which the environment
   * overrides as before. That would be wrong for any other use of the variable with another default or none.
   */
  keepDefault(key: string, { name, fallback = "" }: Reference): string {
    if (this.#hasOneDefault(name)) {
      this.secrets.set(name, fallback);
      return name;
    }
    const standIn = this.keep(key, fallback);
    this.notes.push(
      `Server "${this.#server}" gives ${name} a secret default that other uses of it lack. Set ${standIn} to override it.`,
    );
    return standIn;
  }
}
