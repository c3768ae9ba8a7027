/*
 * Each Run goes to the next suspicious region of this image, strongest first.
 * For QuPath 0.5 to 0.7. For research use only.
 */

def loader = new GroovyClassLoader(getClass().getClassLoader())
loader.addURL(getProject().getPath().resolveSibling('yaaggs/lib/').toUri().toURL())
println loader.loadClass('YaaggsReview').of(getQuPath(), getProject(), getCurrentImageData()).nextSpot()
