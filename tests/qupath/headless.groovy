// QuPath's own project, hierarchy and GeoJSON code, driven by the tests: one line of Groovy in, one line of JSON out.
// It needs no window, so it stands in for the few functions that QuPath's script runner gives a script.

import java.awt.image.BufferedImage
import qupath.lib.images.servers.ImageServers
import qupath.lib.images.servers.openslide.jna.OpenSlideLoader
import qupath.lib.io.GsonTools
import qupath.lib.projects.ProjectIO
import qupath.lib.projects.Projects

def answers = System.out
System.out = System.err
OpenSlideLoader.tryToLoadQuietly()  // QuPath 0.5 leaves this to its start-up

def shell = new GroovyShell()
def state = shell.context
def scripts = [:]

state.create = { String folder, String picture ->
    def project = Projects.createProject(new File(folder), BufferedImage)
    project.addImage(ImageServers.buildServer(picture).getBuilder()).setImageName('biopsy')
    project.syncChanges()
}

// Open the project's image afresh, act on it and save it, so that every step also passes through QuPath's storage.
state.withImage = { String folder, Closure action ->
    def project = ProjectIO.loadProject(new File(folder, 'project.qpproj'), BufferedImage)
    def entry = project.getImageList().first()
    def imageData = entry.readImageData()
    def answer = action(project, entry, imageData)
    entry.saveImageData(imageData)
    answer
}

state.runScript = { String path, project, imageData ->
    def script = scripts.computeIfAbsent(new File(path).text) { new GroovyShell().parse(it) }
    def printed = new StringWriter()
    script.binding = new Binding(
        out: printed,
        getProject: { project },
        getCurrentImageData: { imageData },
        getQuPath: { null },
    )
    script.run()
    printed.toString()
}

state.onScreen = { project, imageData, String step, Closure answer ->
    def calls = [:]
    def window = new Expando(
        tell: { calls.told = it },
        ask: { message, choices -> calls.choices = choices; answer(choices) },
        show: { shown, words, tiles -> calls.words = words; calls.tiles = tiles.size() },
        ignoreEndOfScript: {},
        goTo: { calls.went = it.name },
        refreshList: {},
        open: { calls.opened = it.imageName },
    )
    def loader = new GroovyClassLoader(shell.classLoader)
    loader.addURL(project.path.resolveSibling('yaaggs/lib/').toUri().toURL())
    loader.loadClass('YaaggsReview').newInstance(window: window, project: project, imageData: imageData)."$step"()
    calls
}

System.in.eachLine('UTF-8') { line ->
    def answer
    try {
        answer = [value: shell.evaluate(line)]
    } catch (Throwable error) {
        error.printStackTrace()
        answer = [error: error.toString()]
    }
    answers.write((GsonTools.getInstance().toJson(answer) + '\n').getBytes('UTF-8'))
    answers.flush()
}
