#!/usr/bin/env bash
# pkg-config.sh VERSION INCLUDEDIR LIBDIR: prints loopscope.pc.
set -euo pipefail

# Outside the system's library directories, a program needs an rpath to find the library.
rpath="-Wl,-rpath,\${libdir} "
[[ $3 == /usr/lib* ]] && rpath=

cat <<END
includedir=${2// /\\ }
libdir=${3// /\\ }

Name: loopscope
Description: An event loop with Node.js's ordering and USDT probes
Version: $1
Requires: libuv >= 1.44
Cflags: -I\${includedir}
Libs: -L\${libdir} $rpath-lloopscope
Libs.private: -lpthread
END
