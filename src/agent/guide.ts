/** How to use tmcp, for `--help` and for an agent's instructions. */
export const GUIDE = `Find a tool
  tmcp list                 every tool, with its signature
  tmcp list WORDS           search by what you want to do
  tmcp list SERVER|ALIAS    a server's tools, or one tool in full with an example

Call it (arguments are checked before anything runs)
  tmcp call ALIAS key=value n=2 tags=a tags=b user.name='Ada L'
  tmcp call ALIAS '{"key":"value"}'      or @args.json, or - for stdin

Read the result
  --format text    the text itself; an image is saved to a file, and its path printed
  --format data    the payload for jq, also JSON inside text: … --format data | jq '.[].title'
                   (for a JSON file's own text: … --format text --max-line 0 | jq …)
  --format json    the default: the whole MCP result. --format ndjson adds live progress
  --max-bytes N    save a longer result to a file, and print a preview with its path
  No line is longer than 1550 bytes: text is wrapped, and in JSON a longer string becomes
  {"$chunks":["first part ","second part"]}. For exact text, long or short:
    tmcp call ALIAS … | jq -j '.content[].text | .. | strings'
  or add --max-line 0 when piping or redirecting, which turns wrapping and $chunks off.

Many calls on one connection (a server keeps its state through a batch, also in a sandbox)
  printf '%s\\n' '{"id":1,"tool":"ALIAS","args":{"key":"value"}}' … | tmcp call --batch [--jobs N]
  It prints NDJSON events with each id: "text" has a text, and "end" or "error" comes last.

Exit codes
  0 done   1 the tool reported an error   2 bad usage or arguments   3 set-up, or a disabled tool
  4 authentication   5 not reached, so not sent   6 sent with no result: it may have run, so check
  before repeating (--timeout SECONDS allows more than 300 s of silence)
  7 the server asks a question: call again with --input '{"field":"answer"}'`;
