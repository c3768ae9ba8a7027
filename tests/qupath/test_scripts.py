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
    groovy = Path(sys.prefix, "groovy")
    if not groovy.is_dir():
        pytest.skip("Groovy is needed: .ci/run installs it")
    scripts = [str(script) for script in packaged_scripts().rglob("*.groovy")]
    java = [groovy / "bin" / "java", "-cp", groovy / "libexec" / "groovy" / "lib" / "*", "groovy.ui.GroovyMain"]
    parsed = subprocess.run([*java, "-e", PARSE, "--", *scripts], capture_output=True, text=True)
    assert parsed.stdout.splitlines() == scripts, parsed.stderr
