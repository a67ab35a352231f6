# shellcheck shell=bash
# Starts the jbtl command, from a checkout or from the archive. Sourced.

# shellcheck source=scripts/lib/tools.sh
. "${BASH_SOURCE[0]%/*}/tools.sh"

# prepare_cli ARGS...: gets what this command line needs, and sets wants_mpj.
prepare_cli() {
  local argument previous='' wants_ucx=$#
  wants_mpj=
  for argument; do
    case $previous=$argument in
      *=--mpj | --level=mpj | *=--level=mpj) wants_mpj=1 ;;
      *=-h | *=--help | *=--inventory | *=--inventory=*) wants_ucx=0 ;;
    esac
    previous=$argument
  done
  need_jdk
  # Neither is fatal here: the word may be an argument of the user's program, and the CLI says what it really lacks.
  ((wants_ucx == 0)) || need_ucx || true
  [[ -z $wants_mpj ]] || need_mpj || wants_mpj=
}

# exec_cli LIB ARGS...: LIB is the folder of jars.
exec_cli() {
  local lib=$1 accent=$'\xc3\xa9'
  shift
  # In an ASCII locale, which is also what a locale that is not installed becomes, Java would mangle arguments and paths.
  if ((${#accent} != 1)) && [[ $(locale charmap 2>/dev/null) == ANSI_X3.4-1968 ]]; then
    export LC_ALL=C.UTF-8
  fi
  exec "$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 -XX:-UsePerfData -XX:UserThreadWaitAttemptsAtExit=0 \
    -Xlog:disable -Xlog:all=warning:stderr --enable-native-access=ALL-UNNAMED \
    -Djbtl.lib="$lib" -cp "$lib/*" io.jbtl.cli.Main "$@"
}
