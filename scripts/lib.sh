# Shared by the scripts beside it.

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_packages() {
  echo "Installing $*" >&2
  if command -v apt-get >/dev/null; then
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
  elif command -v dnf >/dev/null; then
    as_root dnf install -y "$@"
  elif command -v pacman >/dev/null; then
    as_root pacman -S --noconfirm "$@"
  else
    echo "Please install $* and run this again." >&2
    return 1
  fi
}

ensure_browser() {
  [ "$(uname)" != Linux ] || [ -n "${EDGE_AUTOMATION_BROWSER:-}" ] && return
  for browser in microsoft-edge google-chrome chromium chromium-browser; do
    command -v "$browser" >/dev/null && return
  done
  install_packages chromium
}

ensure_node_modules() {
  [ "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ] || (cd "$1" && npm ci --no-audit --no-fund --loglevel=error)
}

ensure_pip() {
  python3 -m pip --version >/dev/null 2>&1 || install_packages python3 python3-pip
}

build_widgets() {
  NODE_PATH=tests/node/node_modules tests/node/node_modules/.bin/esbuild fixtures/widgets/*.jsx \
    --bundle --minify --jsx=automatic --log-level=warning --outdir=fixtures/widgets/dist
}

build_kits() {
  ensure_node_modules fixtures/kits
  (cd fixtures/kits && node_modules/.bin/esbuild kits/* --bundle --minify --format=esm --jsx=automatic --log-level=error \
    --define:process.env.NODE_ENV='"production"' --outdir=dist)
}
