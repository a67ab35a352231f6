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

# archive_classes FILE JAVA-COMMAND...: has the JVM archive the classes of a start, which nearly halves the next ones.
# The JVM checks an archive against its build and the jars, and starts without one that does not fit.
archive_classes() (
  file=$1
  shift
  mkdir -p "${file%/*}" && exec 8>"$file.lock" && flock 8 && [[ ! $file -nt $lib ]] || exit 0
  job=$(mktemp -d) || exit 0
  trap 'rm -rf "$job" "$file.new"' EXIT
  # In an environment of its own, or under mpirun the rehearsal would join the user's job.
  env -i PATH="$PATH" LC_ALL=C.UTF-8 LD_LIBRARY_PATH="${LD_LIBRARY_PATH:-}" JBTL_UCX_HOME="${JBTL_UCX_HOME:-}" \
    TMPDIR="$job" JBTL_JOB_DIR="$job" JBTL_RANK=0 JBTL_SIZE=1 JBTL_MCA_btl_uct_memory_domains=posix \
    timeout --foreground 60 "$@" -XX:ArchiveClassesAtExit="$file.new" io.jbtl.cli.launch.Rehearsal "$job" 8>&- || true
  # An empty file stands for a failure, so that not every start tries again.
  touch "$file.new" && sync "$file.new" && mv "$file.new" "$file"
)

# exec_cli LIB ARCHIVES ARGS...: LIB is the folder of jars, and ARCHIVES a folder for their class archives.
exec_cli() {
  local lib=$1 archive=$2/$jdk_build.jsa accent=$'\xc3\xa9' java
  shift 2
  # In an ASCII locale, which is also what a locale that is not installed becomes, Java would mangle arguments and paths.
  if ((${#accent} != 1)) && [[ $(locale charmap 2>/dev/null) == ANSI_X3.4-1968 ]]; then
    export LC_ALL=C.UTF-8
  fi
  java=("$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 -XX:-UsePerfData -XX:UserThreadWaitAttemptsAtExit=0
    -Xlog:disable '-Xlog:all=warning,cds*=off,aot*=off:stderr' --enable-native-access=ALL-UNNAMED
    -Djbtl.lib="$lib" -cp "$lib/*")
  if [[ -z ${JBTL_NO_CDS:-} ]]; then
    [[ $archive -nt $lib ]] || archive_classes "$archive" "${java[@]}" </dev/null >/dev/null 2>&1 || true
    [[ ! -s $archive ]] || java+=(-XX:SharedArchiveFile="$archive" -Djbtl.cds="$archive")
  fi
  exec "${java[@]}" io.jbtl.cli.Main "$@"
}
