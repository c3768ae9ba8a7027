/*
 * Open an image and choose Run. This puts the latest results on it, and goes to the most suspicious spot.
 * Your own objects stay, and so does any of the model's that you reshaped, renamed or reclassified.
 * It also works with "Run for project", and from the command line.
 * For QuPath 0.5 to 0.7. For research use only.
 */

def loader = new GroovyClassLoader(getClass().getClassLoader())
loader.addURL(getProject().getPath().resolveSibling('yaaggs/lib/').toUri().toURL())
println loader.loadClass('YaaggsReview').of(getQuPath(), getProject(), getCurrentImageData()).showResults()
