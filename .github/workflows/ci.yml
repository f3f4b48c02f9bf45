name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      # Ubuntu withholds user namespaces, which the minimal roots and Codex's sandbox need.
      - run: sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm test
