# shellcheck shell=bash
# Starts the jbtl command, from a checkout or from the archive. Sourced.

# shellcheck source=scripts/lib/tools.sh
. "${BASH_SOURCE[0]%/*}/tools.sh"

# prepare_cli ARGS...: gets what this command line needs, and sets wants_mpj.
prepare_cli() {
  local argument previous=''
  # The command asks this of its own script, when a job names other machines and the PATH has no launcher.
  [[ ${1:-} != --find-launcher ]] || { find_launcher; exit; }
  wants_mpj=
  for argument; do
    case $previous=$argument in
      *=--mpj | *=-mpj | --level=mpj | *=--level=mpj | *-api=mpj-express) wants_mpj=1 ;;
    esac
    previous=$argument
  done
  need_jdk
  find_ucx || true # Without it, the provider nio serves.
  # It is not fatal here: the word may be an argument of the user's program, and the CLI says what it really lacks.
  [[ -z $wants_mpj ]] || need_mpj || wants_mpj=
}

# is_current CACHE LIB: whether the cache has the time of the newest of LIB and its jars. See AotCache.java.
is_current() {
  local file same=1
  [[ -r $1 ]] || return
  for file in "$2" "$2"/*.jar; do
    [[ ! $file -nt $1 ]] || return
    [[ $file -ot $1 ]] || same=0
  done
  return $same
}

# exec_cli COMMAND LIB CACHES ARGS...: COMMAND is the running script, LIB the folder of jars, and CACHES a folder for
# their ahead-of-time caches.
exec_cli() {
  local lib=$2 caches=$3/$jdk_build accent=$'\xc3\xa9' kind=compiler java jars
  printf -v jars %s: "$lib"/*.jar
  # Without java.properties.date, saving the parameters loads the names of the time zones.
  java=("$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 -XX:-UsePerfData -XX:UserThreadWaitAttemptsAtExit=0
    -Xlog:disable '-Xlog:all=warning,cds*=off,aot*=off:stderr' --enable-native-access=ALL-UNNAMED
    -Djava.properties.date=jbtl -Djbtl.command="$1" -Djbtl.lib="$lib" -cp "${jars%:}")
  shift 3
  # In an ASCII locale, which is also what a locale that is not installed becomes, Java would mangle arguments and paths.
  if ((${#accent} != 1)) && [[ $(locale charmap 2>/dev/null) == ANSI_X3.4-1968 ]]; then
    export LC_ALL=C.UTF-8
  fi
  [[ -n ${JBTL_NO_CDS:-} ]] || java+=(-Djbtl.aot="$caches")
  # The user's options for every JVM may name another collector or archive, and the JVM would then refuse to start.
  case ${JAVA_TOOL_OPTIONS:-}${JDK_JAVA_OPTIONS:-}${_JAVA_OPTIONS:-} in
    *-XX:* | *-Xshare* | *@*) exec "${java[@]}" io.jbtl.cli.Main "$@" ;;
  esac
  java+=(-XX:+UseSerialGC)
  if [[ -z ${JBTL_NO_CDS:-} ]]; then
    if [[ ${1:-} == run || ${1:-} == rank ]]; then
      [[ "$* " == *".java "* ]] || kind=launcher
      if ! is_current "$caches/$kind.aot" "$lib" && mkdir -p "$caches" 2>/dev/null && [[ -w $caches ]]; then
        "${java[@]}" io.jbtl.cli.aot.AotCache $kind </dev/null >/dev/null 2>&1 || true
      fi
    fi
    if is_current "$caches/$kind.aot" "$lib"; then
      java+=(-XX:AOTCache="$caches/$kind.aot" -XX:+VerifySharedSpaces -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0)
      # Starting a job takes too little time to gain from the JIT, which would take a core from the ranks. javac does gain.
      [[ $kind == compiler ]] || java+=(-XX:-AOTReplayTraining -XX:CompileThresholdScaling=10)
    fi
  fi
  exec "${java[@]}" io.jbtl.cli.Main "$@"
}
