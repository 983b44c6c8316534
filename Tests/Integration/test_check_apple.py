"""`make check-apple` must fail on what macOS lacks, in modules that nobody has told it about."""

import shutil
import subprocess
import sys

from support.inputs import REPOSITORY

LIBC = "#if canImport(Glibc)\n    import Glibc\n#else\n    import Darwin\n#endif\n"
SOURCES = {
    "Zebra/Base.swift": "package let base: Int = 1\n",
    "Aardvark/Fine.swift": LIBC + "import Zebra\nfunc age(_ file: stat) -> Int { file.st_mtimespec.tv_sec + base }\n",
    "Thread/Start.swift": LIBC + "func start() { var id = pthread_t(); pthread_create(&id, nil, { _ in nil }, nil) }\n",
    "Branch/Hidden.swift": '#if os(Linux)\n#else\n    func count() -> Int { "one" }\n#endif\n',
    "Prompt/Ask.swift": "#if canImport(Security)\n    import Security\n    func ask() { SecItemDelete(1) }\n#endif\n",
    "C/CLinux/harden.c": "#include <sys/prctl.h>\n",
}


def test_it_names_the_file_and_line_of_each_fault_and_passes_what_is_right(tmp_path):
    shutil.copytree(REPOSITORY / "scripts", tmp_path / "scripts")
    shutil.copy(REPOSITORY / "Package.swift", tmp_path)
    for name, text in SOURCES.items():
        (tmp_path / "Sources" / name).parent.mkdir(parents=True)
        (tmp_path / "Sources" / name).write_text(text)
    result = subprocess.run([sys.executable, tmp_path / "scripts" / "check-apple"], capture_output=True, text=True)
    assert result.returncode == 1
    for place in ("Thread/Start.swift:6", "Branch/Hidden.swift:3", "Prompt/Ask.swift:3", "C/CLinux/harden.c:1"):
        assert f"Sources/{place}:" in result.stderr
    assert "Fine.swift" not in result.stderr
