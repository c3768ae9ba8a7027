// Runs the parts of the scripts that need no QuPath, for test_scripts.py.
import groovy.json.JsonOutput
import groovy.json.JsonSlurper
import org.codehaus.groovy.control.CompilationUnit
import org.codehaus.groovy.control.Phases

def scripts = new File(args[0])
def parsed = []
scripts.eachFileRecurse { file ->
    if (file.name.endsWith('.groovy')) {
        new CompilationUnit().tap { addSource(file) }.compile(Phases.CONVERSION)
        parsed << file.name
    }
}

def loader = new GroovyClassLoader()
loader.parseClass('package qupath.lib.io; class GsonTools {}')  // only imported by what runs here
def load = { loader.parseClass(new File(scripts, "lib/${it}.groovy")) }
def (upgrade, verdicts, objects) = ['YaaggsUpgrade', 'YaaggsVerdicts', 'YaaggsObjects'].collect(load)

def headers = new JsonSlurper().parse(System.in).collectEntries { name, header -> [name, upgrade.of(header)] }
def agree = headers.collectEntries { name, header -> [name, verdicts.choices(header).find { it.key.startsWith('Agree') }?.value] }

class Outline {
    double area = 100, centroidX = 5, centroidY = 5
}

class Annotation {
    String ID, description, name = 'YAAGGS Cancer region 1', pathClass = 'YAAGGS Cancer region'
    boolean annotation = true
    Map metadata = [:], measurementList = [:]
    Outline ROI = new Outline()
}

class Hierarchy {
    List annotationObjects
    List getAllObjects(boolean withRoot) { annotationObjects }
    void removeObjects(Collection going, boolean keepChildren) { annotationObjects -= going }
    void addObjects(Collection coming) { annotationObjects += coming }
}

def hierarchy = new Hierarchy(annotationObjects: [
    new Annotation(ID: 'sent back'),
    new Annotation(ID: 'imported', name: null),
    new Annotation(ID: 'renamed', name: 'YAAGGS Cancer region 1, cribriform'),
    new Annotation(ID: 'reclassified', pathClass: 'Gleason 4'),
    new Annotation(ID: 'reshaped', ROI: new Outline(area: 101)),
    new Annotation(ID: 'described', description: 'Ask for stains'),
    new Annotation(ID: 'measured', measurementList: [Glands: 7]),
])
objects.replace(hierarchy, [new Annotation(ID: 'arrival', metadata: ['YAAGGS role': 'region'])])

println JsonOutput.toJson([parsed: parsed, headers: headers, agree: agree, left: hierarchy.annotationObjects*.ID])
