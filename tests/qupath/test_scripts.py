import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from yaaggs_omero.qupath.scripts import packaged_scripts

PARSE = """
import org.codehaus.groovy.control.*
args.each { new CompilationUnit().tap { unit -> unit.addSource(new File(it)) }.compile(Phases.CONVERSION); println it }
"""


def test_a_real_groovy_parses_every_script():
    groovy = shutil.which("groovy", path=f"{Path(sys.prefix, 'groovy', 'bin')}{os.pathsep}{os.environ['PATH']}")
    if not groovy:
        pytest.skip("Groovy is needed: .ci/run installs it")
    scripts = [str(script) for script in packaged_scripts().rglob("*.groovy")]
    java = Path(groovy).parents[1] / "lib" / "jvm"
    environment = os.environ | ({"JAVA_HOME": str(java)} if java.is_dir() else {})
    parsed = subprocess.run([groovy, "-e", PARSE, "--", *scripts], capture_output=True, text=True, env=environment)
    assert parsed.stdout.splitlines() == scripts, parsed.stderr
