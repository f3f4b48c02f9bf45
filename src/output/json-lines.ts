import type { Buffer } from "node:buffer";
import { NEWLINE, QUOTE, SPACE } from "../json/bytes.ts";
import { Batch } from "./batch.ts";

/** Places JSON tokens on lines. White space is allowed between any two tokens, so a line may end after any of them. */
export class JsonLines {
  readonly batch = new Batch();
  private readonly maxLine: number;
  private column = 0;
  /** White space owed before the next token: an indent after a line break, or else -1. */
  private owedIndent = -1;
  private owesSpace = false;

  constructor(maxLine: number) {
    this.maxLine = maxLine;
  }

  get room(): number {
    return this.maxLine - this.column;
  }

  /** Deep nesting stops indenting, so that most of a line stays free. */
  indentFor(depth: number): number {
    return Math.min(depth * 2, this.maxLine >> 2);
  }

  breakLine(indent: number): void {
    this.owedIndent = indent;
  }

  space(): void {
    this.owesSpace = true;
  }

  /** Adds one or more whole tokens that fit on a line. */
  copy(bytes: Buffer, start: number, end: number): void {
    this.makeRoom(end - start);
    this.batch.copy(bytes, start, end);
  }

  ascii(tokens: string): void {
    this.makeRoom(tokens.length);
    this.batch.ascii(tokens);
  }

  /** Adds a string literal: `opening`, then content that is already escaped, then the closing quote. */
  string(opening: string, bytes: Buffer, start: number, end: number): void {
    this.makeRoom(opening.length + end - start + 1);
    this.batch.ascii(opening);
    this.batch.copy(bytes, start, end);
    this.batch.byte(QUOTE);
  }

  private makeRoom(size: number): void {
    let padding = this.owesSpace ? 1 : 0;
    if (this.owedIndent >= 0 || padding + size > this.room) {
      this.batch.byte(NEWLINE);
      this.column = 0;
      padding = Math.max(0, Math.min(this.owedIndent, this.maxLine - size));
    }
    for (let index = 0; index < padding; index++) this.batch.byte(SPACE);
    this.column += padding + size;
    this.owedIndent = -1;
    this.owesSpace = false;
  }
}
