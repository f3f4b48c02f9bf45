/** Any name as part of a variable's name: `team-api` gives `TEAM_API`. Letters outside ASCII become their code. */
export function upperSnake(name: string): string {
  const plain = name.normalize("NFKD").replace(/\p{M}/gu, "");
  const ascii = plain.replace(/(?![a-z])\p{L}/giu, (letter) => letter.codePointAt(0)?.toString(16) ?? "");
  return (ascii.match(/[A-Za-z0-9]+/g) ?? ["X"]).join("_").toUpperCase();
}
