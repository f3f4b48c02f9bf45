export interface Table {
  title: string;
  head: string[];
  rows: string[][];
  /** Milliseconds of a call to server-everything, by client, for the chart. */
  bars?: [label: string, ms: number][];
}

export const milliseconds = (ms: number): string => `${ms < 100 ? ms.toFixed(1) : Math.round(ms)} ms`;
export const times = (ratio: number): string => `${ratio < 10 ? ratio.toFixed(2) : Math.round(ratio)}×`;
export const verdict = (target: string, met: boolean): string => `${target}: ${met ? "met" : "**missed**"}`;

export function markdown({ title, head, rows }: Table): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  return [`### ${title}`, "", line(head), line(head.map(() => "---")), ...rows.map(line)].join("\n");
}

export function chart(bars: [string, number][]): string {
  const longest = Math.max(...bars.map(([, ms]) => ms));
  const rows = bars.map(([label, ms], index) => {
    const [y, width] = [44 + index * 30, Math.max(2, Math.round((ms / longest) * 400))];
    return `<text x="190" y="${y + 15}" text-anchor="end">${label}</text>
<rect x="200" y="${y}" width="${width}" height="20" fill="${label.startsWith("tmcp") ? "#1f6feb" : "#8c959f"}"/>
<text x="${208 + width}" y="${y + 15}">${milliseconds(ms)}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 690 ${54 + bars.length * 30}" font-family="sans-serif" font-size="14" fill="#1f2328">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="24" font-weight="bold">One command that calls a kept-open server-everything (median, less is better)</text>
${rows.join("\n")}
</svg>
`;
}
