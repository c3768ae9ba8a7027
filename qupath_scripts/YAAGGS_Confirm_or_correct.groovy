/*
 * Choose Run to give your verdict on this image, and to open the next one to review. Cancel stores nothing.
 * For QuPath 0.5 to 0.7. For research use only.
 */

def loader = new GroovyClassLoader(getClass().getClassLoader())
loader.addURL(getProject().getPath().resolveSibling('yaaggs/lib/').toUri().toURL())
println loader.loadClass('YaaggsReview').of(getQuPath(), getProject(), getCurrentImageData()).confirmOrCorrect()
