# shellcheck shell=bash
# Keeps a checkout's jars in step with its sources. Sourced after tools.sh, with root set to the checkout.
#
# Maven works in MODULE/target/script, out of the way of a build or test run in MODULE/target. Each result is copied
# to a new folder and published by renaming a link, so a job that is running keeps the jars that it started with.

builds=${root:?}/target/jbtl

# One line per input of the build: name, tab, size and time.
list_sources() (
  cd "$root" && shopt -s nullglob &&
    find pom.xml .mvn ./{*,*/*}/{pom.xml,src/main} -type f -printf '%p\t%s %T@\n'
)

# is_built SOURCES [with-mpj]
is_built() {
  local built
  [[ -r $builds/current/sources && (-z ${2:-} || -d $builds/current/lib/mpj) ]] || return 1
  IFS= read -rd '' built <"$builds/current/sources" || true
  [[ $built == "$1" ]]
}

# Builds older than the last four go, unless a process still has their jars open.
drop_old_builds() {
  local old
  printf '%s\n' "$builds"/build.* | sort -r | tail -n +5 | while IFS= read -r old; do
    [[ -n $(find /proc/[0-9]*/fd -lname "*/${old##*/}/*" -print -quit 2>/dev/null) ]] || rm -rf "$old"
  done
}

# Holds the lock until the calling subshell ends.
lock_build() {
  if ! mkdir -p "$builds" 2>/dev/null || [[ ! -w $builds ]]; then
    die "cannot build, because $builds is not writable. Use a clone of your own, or the archive."
  fi
  exec 8>"$builds/lock"
  flock 8
}

# maven SOURCES ARGUMENT...: builds with no tests, and says nothing unless that fails. Needs the lock.
maven() (
  names=$(cut -f 1 <<<"$1")
  shift
  need_maven
  cd "$root" || exit
  # Maven leaves behind the output of a deleted resource, and the jars of an earlier version or dependency.
  [[ $(cat target/script/names 2>/dev/null) == "$names" ]] || rm -rf ./{*,*/*}/target/script
  rm -rf tools/cli/target/script/lib
  find ./{*,*/*}/target/script/*.jar ! -newer pom.xml -delete 2>/dev/null || true
  mkdir -p target/script
  echo "$names" >target/script/names
  mvn -B -Djbtl.target=target/script -Dmaven.test.skip=true "$@" </dev/null >"$builds/log" 2>&1 8>&- || {
    grep -m 30 '^\[ERROR\]' "$builds/log" >&2 || tail -n 30 "$builds/log" >&2
    die "the build failed"
  }
)

# The modules that hold a package mpi. Each gets a folder below the other jars, and so reaches only its own programs.
skins=(mpijava openmpi)

# gather_jars FOLDER [with-mpj]
gather_jars() {
  local skin
  cp -r "$root/tools/cli/target/script/lib" "$1"
  cp "$root"/tools/cli/target/script/jbtl-cli-*.jar "$1"
  for skin in "${skins[@]}"; do
    mkdir "$1/$skin"
    cp "$root/mpi/$skin/target/script/jbtl-$skin"-*.jar "$1/$skin"
  done
  if [[ -n ${2:-} ]]; then
    mkdir "$1/mpj"
    cp "$root"/mpi/mpj-device/target/script/jbtl-mpj-device-*.jar "$1/mpj"
  fi
}

# build SOURCES [with-mpj]
build() (
  printf -v list ,mpi/%s "${skins[@]}"
  modules=(-pl "tools/cli$list")
  [[ -z ${2:-} ]] || modules=(-Pmpj "-Dmpj.jar=$JBTL_MPJ_JAR" -pl "tools/cli$list,mpi/mpj-device")
  lock_build
  is_built "$@" && exit
  say "building (the log is $builds/log)"
  maven "$1" "${modules[@]}" -am package
  new=$builds/build.$(date +%s%N)
  mkdir "$new"
  gather_jars "$new/lib" "${2:-}"
  printf %s "$1" >"$new/sources"
  ln -sfn "${new##*/}" "$builds/next"
  mv -T "$builds/next" "$builds/current"
  drop_old_builds
)

# need_build [with-mpj]: sets lib to the folder of current jars.
need_build() {
  local sources
  sources=$(list_sources)
  is_built "$sources" "${1:-}" || build "$sources" "${1:-}"
  # shellcheck disable=SC2034
  lib=$(readlink -f "$builds/current/lib")
}
