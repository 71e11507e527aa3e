"""Runs every command of one binary in a temporary project. Works on Linux, macOS and Windows.

Usage: python3 tests/release/smoke.py [EMULATOR...] BINARY

BINARY is an absolute path, or a name on the PATH. Needs Python 3.11 and a JDK.
"""

import shutil
import stat
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile
from zlib import crc32

CORPUS = Path(__file__).resolve().parents[2] / "corpus"
SLOTWISE = sys.argv[1:] or sys.exit(__doc__)
IS_WINDOWS = sys.platform == "win32" or SLOTWISE[-1].endswith(".exe")
SEPARATOR = "\\" if IS_WINDOWS else "/"
SERVER = "src/main/java/demo/Server.java"


class Smoke(unittest.TestCase):
    def setUp(self) -> None:
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.project = self.top / "my projekt ä"
        shutil.copytree(CORPUS / "demo/src", self.project / "src")
        (self.project / ".git").mkdir()
        self.jar = Path(shutil.copyfile(CORPUS / "demo.jar", self.project / "demo.jar"))

    def tearDown(self) -> None:
        self.assertEqual(list(self.top.rglob(".tmp*")), [], "temporary files are left")

    def slotwise(self, status: int, *args: str, cwd: Path | None = None) -> str:
        """Checks the exit status, and gives the standard output or, after a failure, the error."""
        done = subprocess.run(
            [*SLOTWISE, *args], cwd=cwd or self.project, capture_output=True, encoding="utf-8", timeout=300
        )
        self.assertEqual(done.returncode, status, f"{args}\n{done.stderr}")
        self.assertEqual([line for line in (done.stdout + done.stderr).splitlines() if "\\\\?\\" in line], [])
        return done.stderr if status == 2 else done.stdout

    def rewritten(self) -> bytes:
        self.slotwise(0, "rewrite", "demo.jar", "-o", "expected.jar")
        expected = (self.project / "expected.jar").read_bytes()
        self.assertNotEqual(expected, self.jar.read_bytes())
        return expected

    def test_commands_without_input(self) -> None:
        self.assertRegex(self.slotwise(0, "--version"), r"^slotwise \d")
        self.assertIn("pinned-past-scope", self.slotwise(0, "explain"))
        self.assertIn("scope", self.slotwise(0, "explain", "pinned-past-scope"))
        self.assertIn("Register-ArgumentCompleter", self.slotwise(0, "completions", "powershell"))
        self.assertIn(".TH slotwise", self.slotwise(0, "man"))

    def test_lint_quotes_the_source(self) -> None:
        report = self.slotwise(1, "lint", "demo.jar")
        self.assertIn(f"[{SERVER}:", report)
        self.assertIn("int[] counts = new int", report)

    def test_lint_gives_ci_services_paths_from_the_repository(self) -> None:
        for format in ["json", "sarif", "gitlab"]:
            self.assertIn(f'"{SERVER}"', self.slotwise(1, "lint", "demo.jar", "--format", format))
        self.assertIn(f"file={SERVER},", self.slotwise(1, "lint", "demo.jar", "--format", "github"))

    def test_lint_names_a_source_outside_the_working_folder_in_full(self) -> None:
        (self.top / "elsewhere").mkdir()
        report = self.slotwise(1, "lint", f"../{self.project.name}/demo.jar", cwd=self.top / "elsewhere")
        self.assertIn(f"/{self.project.name}/{SERVER}:".replace("/", SEPARATOR), report)

    def test_lint_writes_renews_and_reads_a_baseline(self) -> None:
        for _ in range(2):
            self.slotwise(0, "lint", "demo.jar", "--write-baseline", "baseline.json")
        (self.project / "slotwise.toml").write_bytes(b'baseline = "baseline.json"\r\n')
        ZipFile(self.jar).extractall(self.project / "classes")
        self.slotwise(0, "lint", "demo.jar")
        self.slotwise(0, "lint", "classes")

    def test_lint_takes_an_argument_file_and_replaces_a_report(self) -> None:
        (self.project / "args").write_text(f"demo.jar\n--report=sarif=build{SEPARATOR}lint.sarif\n", newline="\r\n")
        for _ in range(2):
            self.assertIn("demo.Server.main", self.slotwise(1, "lint", "@args"))
        self.assertIn(f'"{SERVER}"', (self.project / "build/lint.sarif").read_text("utf-8"))

    def test_inspect(self) -> None:
        self.assertIn("counts", self.slotwise(0, "inspect", "demo.jar", "demo.Server#main"))

    def test_audit_of_code(self) -> None:
        self.assertIn("demo.Server", self.slotwise(1, "audit", "demo.jar", "--format", "html"))

    def test_audit_of_a_heap_dump(self) -> None:
        (self.project / "sample").write_bytes(bytes(20 << 20))
        java = ["java", "-Xmx64m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=heap.hprof"]
        subprocess.run([*java, "-jar", "demo.jar", "sample"], cwd=self.project, capture_output=True, input=b"")
        report = self.slotwise(0, "audit", "demo.jar", "--heap-dump", "heap.hprof")
        self.assertRegex(report, r"1\. 20\.0 MiB .*demo\.Server\.main")

    def test_rewrite_over_an_earlier_output(self) -> None:
        expected = self.rewritten()
        output = Path(shutil.copyfile(self.jar, self.project / "out.jar"))
        self.slotwise(0, "rewrite", "demo.jar", "-o", "out.jar", "--classpath", "out.jar")
        self.assertEqual(output.read_bytes(), expected)

    def test_rewrite_of_a_read_only_input(self) -> None:
        expected = self.rewritten()
        self.jar.chmod(stat.S_IREAD)
        for _ in range(2):
            self.slotwise(0, "rewrite", "demo.jar", "-o", "out.jar")
        self.assertEqual((self.project / "out.jar").read_bytes(), expected)
        self.assertIn("read-only", self.slotwise(2, "rewrite", "demo.jar", "--in-place"))

    def test_rewrite_into_a_new_folder(self) -> None:
        self.slotwise(0, "rewrite", "demo.jar", "-o", f"out{SEPARATOR}")
        self.assertEqual((self.project / "out/demo.jar").read_bytes(), self.rewritten())

    def test_rewrite_refuses_its_input_as_output(self) -> None:
        for name in ["demo.jar", "src/../demo.jar", *(["DEMO.JAR"] if IS_WINDOWS else [])]:
            self.assertIn("overlap", self.slotwise(2, "rewrite", "demo.jar", "-o", name))

    def test_rewrite_a_jar_in_place(self) -> None:
        expected = self.rewritten()
        self.slotwise(1, "rewrite", "demo.jar", "--check")
        self.slotwise(0, "rewrite", "demo.jar", "--in-place")
        self.assertEqual(self.jar.read_bytes(), expected)
        self.slotwise(0, "rewrite", "demo.jar", "--check")

    def test_rewrite_in_place_a_jar_that_is_on_the_classpath_too(self) -> None:
        expected = self.rewritten()
        self.slotwise(0, "rewrite", "demo.jar", "--in-place", "--classpath", "demo.jar")
        self.assertEqual(self.jar.read_bytes(), expected)

    def test_rewrite_a_folder(self) -> None:
        folder = self.project / "app"
        ZipFile(self.jar).extractall(folder / "classes")
        with ZipFile(folder / "web.war", "w", ZIP_DEFLATED) as war:
            war.write(self.jar, "WEB-INF/lib/demo.jar")
        # More than slotwise keeps open at a time.
        for nth in range(40):
            shutil.copyfile(self.jar, folder / f"{nth}.jar")
        before = checksums(folder)
        rewrite = ["rewrite", "app", "--release", "demo.Server", "--classpath", "app"]
        for destination in ["--output=out", "--output=out", "--in-place"]:
            self.slotwise(0, *rewrite, destination)
        after = checksums(folder)
        self.assertEqual(after, checksums(self.project / "out"))
        for name in ["classes/demo/Server.class", "web.war", "0.jar", "39.jar"]:
            self.assertNotEqual(after[name], before[name], name)

    def test_rewrite_names_the_module_that_holds_a_hash(self) -> None:
        for name, needs in [("base", ""), ("user", "requires base;")]:
            (self.project / name).mkdir()
            (self.project / name / "module-info.java").write_text(f"module {name} {{ {needs} }}")
            self.jdk("javac", "-p", "base", f"{name}/module-info.java")
        (self.project / "modules").mkdir()
        self.jdk("jar", "-cf", "modules/user.jar", "-C", "user", "module-info.class")
        hashing = ["--hash-modules", "user", "-p", "modules"]
        self.jdk("jar", "-c", "-f", "modules/base.jar", *hashing, "-C", "base", "module-info.class")
        refusal = self.slotwise(2, "rewrite", "modules/user.jar", "--in-place")
        self.assertIn(f"modules{SEPARATOR}base.jar", refusal)

    def jdk(self, *command: str) -> None:
        subprocess.run(command, cwd=self.project, check=True)


def checksums(folder: Path) -> dict[str, int]:
    files = filter(Path.is_file, folder.rglob("*"))
    return {file.relative_to(folder).as_posix(): crc32(file.read_bytes()) for file in files}


unittest.main(argv=sys.argv[:1])
