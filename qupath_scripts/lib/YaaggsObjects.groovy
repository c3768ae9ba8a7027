import java.util.zip.CRC32

/** Our objects in an image's hierarchy. */
class YaaggsObjects {

    /** Swap our unedited objects for the arrivals, and return how many edited ones stay. */
    static int replace(hierarchy, List arrivals) {
        def (unedited, edited) = hierarchy.getAllObjects(false).findAll { roleOf(it) }.split { isUnedited(it) }
        // One that arrives again stays in place, with any measurements, colour or child objects that a person gave it.
        Set arriving = arrivals*.getID()
        def outdated = unedited.findAll { !arriving.contains(it.getID()) }
        outdated += hierarchy.getAnnotationObjects().findAll { isCopy(it, arrivals) }
        if (outdated)
            hierarchy.removeObjects(outdated, true)  // true keeps their children, which may be people's
        // An arrival whose id is taken is that same object, which a person may have corrected or dragged in.
        Set taken = hierarchy.getAllObjects(false).collect { it.getID() }
        // addObjects, unlike insertPathObjects, does not nest other objects under ours.
        hierarchy.addObjects(arrivals.findAll { !taken.contains(it.getID()) })
        return edited.size()
    }

    /** Return the regions, strongest first, or else the top spot; then the areas not assessed, largest first. */
    static List spots(hierarchy) {
        def suspicious = (withRole(hierarchy, 'region') ?: withRole(hierarchy, 'spot')).sort { a, b ->
            peakOf(b) <=> peakOf(a) ?: b.getROI().getArea() <=> a.getROI().getArea() ?: a.getName() <=> b.getName()
        }
        return suspicious + withRole(hierarchy, 'unassessed').sort { -it.getROI().getArea() }
    }

    static List withRole(hierarchy, String role) {
        return hierarchy.getAnnotationObjects().findAll { roleOf(it) == role }.toList()
    }

    static String roleOf(object) {
        return object?.getMetadata()?.get('YAAGGS role')
    }

    static double peakOf(object) {
        return object.getMeasurementList().get('YAAGGS peak cancer probability')
    }

    /** Return whether an object is an arrival that came through OMERO, and so lost its metadata or name, and nobody has added to it. */
    static boolean isCopy(object, List arrivals) {
        if (roleOf(object) || !object.getPathClass()?.toString()?.startsWith('YAAGGS') || !object.isAnnotation())
            return false
        if (object.getDescription() || !object.getMeasurementList().isEmpty() || !object.getMetadata().isEmpty())
            return false
        def measures = { it.getROI().with { [getArea(), getCentroidX(), getCentroidY()] } }
        return arrivals.any { arrival ->
            object.getName() in [null, arrival.getName()] && arrival.getPathClass() == object.getPathClass() &&
                [measures(arrival), measures(object)].transpose().every { a, b -> Math.abs(a - b) < 0.05 }
        }
    }

    /** Return whether an object is ours, and still has the measures and the checksum that it was written with. */
    static boolean isUnedited(object) {
        if (!roleOf(object))
            return false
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
