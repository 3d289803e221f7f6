name: release

# Started by hand, since GitHub sends no event for a push of more than three tags.
on:
  workflow_dispatch:
    inputs:
      version:
        description: A version that scripts/release has tagged, such as v1.2.3
        required: true

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    env:
      VERSION: ${{ inputs.version }}
    steps:
      - uses: actions/checkout@v5
        with:
          ref: refs/tags/${{ inputs.version }}
          fetch-depth: 0
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache-dependency-path: "*/go.sum"
      - run: go run ./scripts/pin -check
      - run: go test work
      - run: go run ./scripts/release -no-tags "$VERSION"
      - run: gh release create "$VERSION" --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
