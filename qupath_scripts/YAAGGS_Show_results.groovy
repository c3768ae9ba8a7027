/*
 * YAAGGS: show results. For research use only.
 *
 * Open an image of this project and choose Run. This puts the model's latest results on the image, in place of its
 * earlier ones. Your own objects stay, and so does any of the model's that you reshaped, renamed or reclassified.
 * It also works with "Run for project", and from the command line. For QuPath 0.5 to 0.7.
 */

import com.google.gson.JsonObject
import com.google.gson.JsonParseException
import java.nio.file.Files
import java.util.zip.CRC32
import qupath.lib.io.GsonTools

String message = YaaggsResults.show(getProject(), getProjectEntry(), getCurrentImageData())
println message
if (getQuPath() != null && !isBatchMode())
    Dialogs.showInfoNotification('YAAGGS', message)


/** Everything but the windows, so that it runs headless. */
class YaaggsResults {

    static final int FORMAT = 1
    static final String PUBLISH_AGAIN = 'Ask for the results to be published again (yaaggs-omero qupath publish).'

    /** Bring the image's objects up to date with its side file, and return what to tell the user. */
    static String show(project, entry, imageData) {
        if (project == null || entry == null || imageData == null)
            return 'Open an image of the project first.'
        def file = project.getPath().resolveSibling('yaaggs').resolve(entry.getID() + '.geojson')
        if (!Files.exists(file))
            return 'There are no results for this image yet.'

        // All is read and checked first, so that a bad file changes nothing.
        Map header
        List arrivals
        try {
            def gson = GsonTools.getInstance()
            def json = gson.fromJson(Files.readString(file), JsonObject)
            header = gson.fromJson(json?.getAsJsonObject('yaaggs'), Map)
            def problem = problemWith(header, entry, imageData.getServer())
            if (problem)
                return problem
            arrivals = GsonTools.parseObjectsFromGeoJSON(json)
        } catch (IOException | JsonParseException error) {
            return "The results of this image cannot be read (${error.getMessage()}). ${PUBLISH_AGAIN}"
        }

        int edited = replaceOurs(imageData.getHierarchy(), arrivals)
        return [
            [not_graded: 'Not graded.', not_placed: 'No results can be shown here.'][header.status],
            header.message,
            header.needs_review,
            edited ? "Objects that someone edited were kept: ${edited}." : null,
            "Model ${header.model}. ${header.notice}",
        ].findAll().join('\n')
    }

    static String problemWith(Map header, entry, server) {
        if (header == null)
            return "The results of this image are damaged. ${PUBLISH_AGAIN}"
        if (header.format > FORMAT)
            return "These results have format ${header.format as int}, but this script reads up to format ${FORMAT}. " +
                "Delete the script to get a new one. ${PUBLISH_AGAIN}"
        if (!belongsTo(header, entry, server))
            return "These results were written for another image, and are not shown. ${PUBLISH_AGAIN}"
        return null
    }

    /** An entry's id can be reused. Its random name cannot, and unlike its path survives moving the slides. */
    static boolean belongsTo(Map header, entry, server) {
        if (header.entry_token && header.entry_token != entry.@randomizedName)  // QuPath has no getter for it
            return false
        if (!entry.getURIs().any { slideOf(it) == slideOf(new URI(header.entry_uri)) })
            return false
        return header.status != 'graded' ||
            (header.width_px == server.getWidth() && header.height_px == server.getHeight())
    }

    static String slideOf(URI uri) {
        return uri.getScheme() == 'file' ? uri.getPath().tokenize('/').last() : uri.toString()
    }

    /** Swap our unedited objects for the arrivals, and return how many edited ones stay. */
    static int replaceOurs(hierarchy, List arrivals) {
        def ours = hierarchy.getAllObjects(false).findAll { it.getMetadata().get('YAAGGS role') }
        def (unedited, edited) = ours.split { isUnedited(it) }
        hierarchy.removeObjects(unedited, true)  // true keeps their children, which may be people's
        // An arrival with the id of an edited object is the very one that the person corrected.
        Set corrected = edited.collect { it.getID() }
        // addObjects, unlike insertPathObjects, does not nest other objects under ours.
        hierarchy.addObjects(arrivals.findAll { !corrected.contains(it.getID()) })
        return edited.size()
    }

    /** Compare an object with the measures and the checksum that it was given when it was written. */
    static boolean isUnedited(object) {
        def metadata = object.getMetadata()
        def words = new CRC32()
        def description = object.isAnnotation() ? object.getDescription() : null
        words.update([object.getPathClass(), object.getName(), description].collect { it ?: '' }.join('\n').getBytes('UTF-8'))
        if (metadata.get('YAAGGS words') != words.getValue().toString())
            return false

        def shape = object.getROI().getGeometry()
        def now = [shape.getArea(), shape.getLength(), shape.getCentroid().getX(), shape.getCentroid().getY()]
        def then = metadata.get('YAAGGS shape')?.tokenize()*.toDouble()
        return then?.size() == now.size() && [now, then].transpose().every { a, b -> Math.abs(a - b) < 0.05 }
    }
}
