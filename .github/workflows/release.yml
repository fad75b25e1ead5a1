name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        os: [windows-latest, windows-11-arm, macos-latest, macos-15-intel, ubuntu-24.04]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # A program needs a C library at least as new as the one that it was built with. This one's is from 2018.
      - if: runner.os == 'Linux'
        run: |
          docker run --rm -v "$PWD:/source" -v "$(rustc --print sysroot):/rust:ro" -w /source almalinux:8 \
            bash -c 'dnf install -y gcc && PATH=/rust/bin:$PATH cargo build --release --locked --target-dir target/old'
          program=$PWD/target/old/release/edge-profile-mcp
          newest=$(objdump -T "$program" | grep -o 'GLIBC_2\.[0-9]*' | sort -V | tail -n 1)
          test "${newest#GLIBC_2.}" -le 28
          echo "PROGRAM=$program" >> "$GITHUB_ENV"
      - run: scripts/package
        shell: bash
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: Zip the extension, and sum everything
        run: |
          (cd extension && zip -qr ../dist/edge-profile-mcp-extension.zip .)
          (cd dist && sha256sum -- edge* > SHA256SUMS)
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
