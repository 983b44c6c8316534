# Builds and tests on the platforms that .ci/run does not reach. Check a change to this file with actionlint.
name: Platforms

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

# The tests run without the variable CI, under which they would fail for want of the public vectors.
jobs:
  macos:
    runs-on: macos-26
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: maxim-lobanov/setup-xcode@v1
        with:
          xcode-version: latest-stable
      - run: brew install pkgconf openssl@3 secp256k1 libsodium utf8proc
      # The flags are for utf8proc, whose pkg-config file SwiftPM refuses.
      - run: env -u CI swift test -Xcc -I"$(brew --prefix)/include" -Xlinker -L"$(brew --prefix)/lib"

  linux-arm64:
    runs-on: ubuntu-24.04-arm
    timeout-minutes: 60
    container:
      image: swift:6.3-bookworm
      # The tests search the memory of the processes that they start.
      options: --init --cap-add SYS_PTRACE --security-opt seccomp=unconfined
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: apt-get update && apt-get install --yes make
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: env -u CI make test
