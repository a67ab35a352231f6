# shellcheck shell=bash
# Installs packages. Sourced. Every word goes to standard error, because standard output belongs to the user's job.

export JBTL_CACHE=${JBTL_CACHE:-${XDG_CACHE_HOME:-~/.cache}/jbtl}
[[ $JBTL_CACHE == /* ]] || JBTL_CACHE=$PWD/$JBTL_CACHE

say() { printf 'jbtl: %s\n' "$*" >&2; }
die() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null; }

# logged NAME COMMAND...: runs one installer at a time, and shows its output only if it fails.
logged() (
  log=$JBTL_CACHE/$1.log
  shift
  mkdir -p "$JBTL_CACHE" && exec 9>"$JBTL_CACHE/install.lock" && flock 9 || exit 1
  "$@" </dev/null >"$log" 2>&1 9>&- || { tail -n 15 "$log" >&2; exit 1; }
)

apt_as_root() {
  local sudo=()
  ((EUID == 0)) || sudo=(sudo -n)
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=300 "$@"
}

# apt_install PACKAGE...: fails without a word where apt-get is absent or out of this user's reach.
apt_install() {
  [[ -z ${JBTL_NO_INSTALL:-} ]] && have apt-get || return 1
  ((EUID == 0)) || sudo -n true 2>/dev/null || return 1
  if [[ -z ${apt_updated:-} ]]; then
    # One dead source fails the update, though the others may well have the package.
    logged apt apt_as_root update || true
    apt_updated=1
  fi
  apt-get -s install "$@" >/dev/null 2>&1 || return 1
  say "installing $* with apt-get"
  logged apt apt_as_root install --no-install-recommends "$@"
}

conda_create() {
  local prefix=$1
  shift
  # Whoever held the lock before us may have done the work.
  conda_has "$prefix" "$1" || { rm -rf "$prefix" && micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@"; }
}

# conda_has PREFIX NAME=VERSION. A package's record is written last, so an interrupted install does not count.
conda_has() {
  local record
  for record in "$1/conda-meta/${2/=/-}"*.json; do [[ -e $record ]] && return; done
  return 1
}

# conda_install FOLDER NAME=VERSION...: from conda-forge into $JBTL_CACHE/FOLDER, unless it is there already.
conda_install() {
  local prefix=$JBTL_CACHE/$1
  shift
  conda_has "$prefix" "$1" && return
  [[ -z ${JBTL_NO_INSTALL:-} ]] && have micromamba || return 1
  say "installing $* from conda-forge into $prefix"
  logged micromamba conda_create "$prefix" "$@"
}

# need_debian PACKAGE...: installs those that are missing, or names them and fails.
need_debian() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} == 0)) || apt_install "${missing[@]}" ||
    { say "cannot install these Debian packages: ${missing[*]}"; return 1; }
}
