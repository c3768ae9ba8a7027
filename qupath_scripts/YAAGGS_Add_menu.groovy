/*
 * Choose Run to add Extensions > YAAGGS, and to show results as each image opens, until QuPath is closed.
 * To have that always, choose this file as the "Startup script path" in Edit > Preferences.
 * For QuPath 0.5 to 0.7. For research use only.
 */

// At start-up, the code comes from beside this file, and never from a project that is opened later.
def folder = getProject()?.getPath()?.getParent() ?:
    new File(qupath.lib.gui.prefs.PathPrefs.startupScriptProperty().get()).toPath().getParent().getParent()
def loader = new GroovyClassLoader(getClass().getClassLoader())
loader.addURL(folder.resolve('yaaggs/lib/').toUri().toURL())
loader.loadClass('YaaggsWindow').addMenu(getQuPath())
