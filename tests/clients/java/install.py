"""Installs the client with Maven, and has an empty project depend on it as the docs say."""

import fcntl
import functools
import os
import shutil

from tests.clients.projects import TOOLS, copy_sources, examples, project, sh
from tests.support import ROOT
from tests.support.needs import skip_or_fail

CLIENT = "clients/java"
PAGE = "clients-java.md"
# These programs end before the optimizing compiler would pay.
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>app</artifactId><version>1</version>
  <dependencies>{}</dependencies>
</project>"""


def mvn(*args, cwd):
    script = 'source "$0/scripts/lib.sh" && need_maven && cd "$1" && mvn -B -q "${@:2}"'
    sh("bash", "-c", script, ROOT, cwd, *args, cwd=cwd)


def build(folder):
    copy_sources(folder / "source", CLIENT, "proto")
    (folder / "pom.xml").write_text(POM.format(examples(PAGE, "xml")[0]))
    # Checkouts share the repository, and install under one name.
    with open(TOOLS / "maven.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        mvn("install", "-DskipTests", cwd=folder / "source" / CLIENT)
        mvn("org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies", cwd=folder)
    shutil.rmtree(folder / "source")


@functools.cache
def jars():
    installs = os.environ.get("TENON_REQUIRE_ALL") == "1"
    if not (installs or shutil.which("mvn") and shutil.which("javac")):
        skip_or_fail("Maven and a JDK are not installed")
    return f"{project('java', [CLIENT, 'proto'], build)}/target/dependency/*"


def built(name, inputs, write):
    """The command of the class that `write(path)` saves, which depends on those files."""
    libraries = jars()

    def compile_it(folder):
        write(folder / f"{name}.java")
        flags = [*(f"-J{flag}" for flag in QUICK), "-encoding", "UTF-8", "-Xlint:all", "-Werror"]
        sh("javac", *flags, "-cp", libraries, f"{name}.java", cwd=folder)

    folder = project(f"java-{name}", [CLIENT, "proto", *inputs], compile_it)
    return ["java", *QUICK, "-cp", f"{folder}:{libraries}", name]


@functools.cache
def command(name="Scenario", parent="tests/clients/java"):
    source = f"{parent}/{name}.java"
    return built(name, [source], lambda path: shutil.copy(ROOT / source, path))
