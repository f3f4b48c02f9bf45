name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  publish:
    needs: test
    # Only a Linux x64 machine can make the --aot build for Linux x64.
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
    env:
      RELEASES: ${{ github.server_url }}/${{ github.repository }}/releases
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      # A release's installers fetch that release, and its upgrade command looks for the latest.
      - name: Build
        run: TMCP_RELEASE_URL="$RELEASES/download/$GITHUB_REF_NAME" npm run release -- --upgrade-url "$RELEASES/latest/download"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: gh release create "$GITHUB_REF_NAME" dist/release/* --verify-tag --generate-notes --prerelease="$PRERELEASE"
