# shellcheck shell=bash
# Finds what jbtl runs on, and installs what is missing. Sourced.
# Finding a tool that is present starts next to no process, because every launch pays for it.

# shellcheck source=scripts/lib/install.sh
. "${BASH_SOURCE[0]%/*}/install.sh"

# jdk_version HOME: sets jdk_major, to 0 if HOME holds no JDK, and jdk_build.
jdk_version() {
  local line
  jdk_major=0 jdk_build=
  [[ -x $1/bin/java && -x $1/bin/javac && -r $1/release ]] || return 0
  while read -r line; do
    [[ $line =~ ^JAVA_VERSION=\"([0-9]+) ]] && jdk_major=${BASH_REMATCH[1]}
    # shellcheck disable=SC2034
    [[ $line =~ ^(IMPLEMENTOR|JAVA_RUNTIME_VERSION)=(.*) ]] && jdk_build+=${BASH_REMATCH[2]//[^[:alnum:].]/}
  done <"$1/release"
  return 0
}

# Takes JAVA_HOME if it will do, else a JDK 25, else a later one.
find_jdk() {
  local home java newer=
  jdk_version "${JAVA_HOME:-}"
  ((jdk_major >= 25)) && return
  java=$(readlink -f "$(command -v java)") || true
  for home in "${java%/bin/java}" /usr/lib/jvm/* /usr/java/* /opt/java/* /opt/*jdk* "${HOME:-}"/.sdkman/candidates/java/* \
    "${HOME:-}"/.jdks/* "$JBTL_CACHE/jdk/lib/jvm"; do
    jdk_version "$home"
    if ((jdk_major == 25)); then JAVA_HOME=$home; return; fi
    if ((jdk_major > 25)); then newer=$home; fi
  done
  [[ -n $newer ]] && JAVA_HOME=$newer
}

need_jdk() {
  find_jdk || {
    { apt_install openjdk-25-jdk-headless || conda_install jdk openjdk=25; } && find_jdk
  } || die "no JDK 25. Set JAVA_HOME to one, or install openjdk-25-jdk-headless (apt-get) or openjdk=25 (conda-forge)."
  export JAVA_HOME
}

need_maven() {
  have mvn && return
  if conda_has "$JBTL_CACHE/maven" maven=3 || ! apt_install maven; then
    conda_install maven maven=3 || die "no Maven. Put mvn on the PATH, or install maven (apt-get or conda-forge)."
    PATH=$PATH:$JBTL_CACHE/maven/bin
  fi
}

system_has_ucx() {
  local dir dirs
  IFS=: read -ra dirs <<<"${LD_LIBRARY_PATH:-}"
  for dir in "/usr/lib/$HOSTTYPE-linux-gnu" /usr/lib64 /usr/lib "${dirs[@]}"; do
    [[ -e $dir/libuct.so.0 ]] && return
  done
  [[ $(/sbin/ldconfig -p 2>/dev/null) == *libuct.so.0* ]]
}

find_ucx() {
  [[ -n ${JBTL_UCX_HOME:-} ]] || system_has_ucx && return
  conda_has "$JBTL_CACHE/ucx-1.22" ucx=1.22 && export JBTL_UCX_HOME=$JBTL_CACHE/ucx-1.22
}

need_ucx() {
  find_ucx && return
  if ! apt_install libucx0; then
    conda_install ucx-1.22 ucx=1.22 || {
      say "no UCX. Set JBTL_UCX_HOME to its prefix, or install libucx0 (apt-get) or ucx (conda-forge)."
      return 1
    }
    export JBTL_UCX_HOME=$JBTL_CACHE/ucx-1.22
  fi
}

# Prints the path of MPICH's launcher, which needs only ssh, and installs it if need be.
find_launcher() {
  local conda=$JBTL_CACHE/mpich
  if ! conda_has "$conda" mpich=5.0; then
    apt_install mpich || conda_install mpich mpich=5.0 || return
    say "the other machines need MPICH and jbtl too, at the same paths."
  fi
  command -v mpiexec || echo "$conda/bin/mpiexec"
}

find_mpj() {
  local jar home=${MPJ_HOME:-/nonexistent}
  # That marks the archive's stand-in for MPJ_HOME, whose jar is jbtl's own.
  [[ ! -e $home/README.jbtl ]] || home=/nonexistent
  for jar in "${JBTL_MPJ_JAR:-}" "$home/lib/mpj.jar" {,"$JBTL_CACHE/mpj"}/usr/share/java/mpj.jar; do
    if [[ -f $jar ]]; then JBTL_MPJ_JAR=$(readlink -f "$jar") && export JBTL_MPJ_JAR; return; fi
  done
  return 1
}

unpack_mpj() (
  work=$(mktemp -d "$JBTL_CACHE/mpj.XXXXXX") && trap 'rm -rf "$work"' EXIT && cd "$work" &&
    apt-get -q download libmpj-java liblog4j1.2-java || exit 1
  for deb in *.deb; do dpkg-deb -x "$deb" root || exit 1; done
  [[ -d $JBTL_CACHE/mpj ]] || mv root "$JBTL_CACHE/mpj"
)

# Sets JBTL_MPJ_JAR to MPJ Express's jar. A user who may not install gets Debian's package unpacked into the cache.
need_mpj() {
  if [[ -n ${JBTL_MPJ_JAR:-} && ! -f $JBTL_MPJ_JAR ]]; then
    say "JBTL_MPJ_JAR names $JBTL_MPJ_JAR, which is not a file. Point it at MPJ Express's mpj.jar, or unset it."
    return 1
  fi
  find_mpj && return
  if ! apt_install libmpj-java && [[ -z ${JBTL_NO_INSTALL:-} ]] && have apt-get; then
    say "unpacking libmpj-java into $JBTL_CACHE/mpj"
    logged apt unpack_mpj || true
  fi
  find_mpj || { say "no MPJ Express. Set JBTL_MPJ_JAR to its mpj.jar, or install libmpj-java (apt-get)."; return 1; }
}
