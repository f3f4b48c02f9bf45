/** How to use tmcp, for `--help` and for an agent's instructions. */
export const GUIDE = `Find a tool
  tmcp list                every tool, with its signature
  tmcp list WORDS          search by what you want to do
  tmcp list SERVER|ALIAS   a server's tools, or one tool in full

Call it. Arguments are checked first, and a server runs in the project's root.
  tmcp call ALIAS key=value n=2 tags=a tags=b user.name='Ada L' body@=notes.md
  tmcp call ALIAS '{"key":"value"}'     or @args.json, or - for stdin

Read the result. No line passes 1550 bytes, unless you add --max-line 0.
  --format text  for reading, with long lines wrapped; an image becomes a file
                 A file's exact text, for jq or grep: --format text --max-line 0
  --format data  the tool's payload, for jq: … --format data | jq '.[].title'
  --format json  the default: the whole MCP result. ndjson adds live progress
  --max-bytes N  save a longer result to a file, and print a preview
  In JSON a long string becomes {"$chunks":["first ","second"]}. To join it:
    tmcp call ALIAS … | jq -j '.content[].text | .. | strings'

Many calls on one connection, which keeps a server's state even in a sandbox
  printf '%s\\n' '{"id":1,"tool":"ALIAS","args":{"k":"v"}}' … | tmcp call --batch
  Each NDJSON event has its id: "text" has a text, "end" or "error" comes last.

Exit codes: 0 done, 1 the tool reported an error, 2 bad usage or arguments,
  3 set-up or a disabled tool, 4 authentication, 5 not reached and not sent,
  6 no result, but it may have run (--timeout SECONDS allows a longer silence),
  7 the server asks a question: call again with --input '{"field":"answer"}'`;
