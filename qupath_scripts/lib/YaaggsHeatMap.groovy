import java.awt.Color
import java.awt.Graphics2D
import java.awt.RenderingHints
import java.awt.geom.Rectangle2D
import java.awt.image.BufferedImage
import qupath.lib.gui.viewer.OverlayOptions
import qupath.lib.gui.viewer.overlays.PathOverlay
import qupath.lib.images.ImageData
import qupath.lib.objects.PathObject
import qupath.lib.regions.ImageRegion

/**
 * A viewer layer that tints each of our tiles with its own colour, underneath all objects.
 * QuPath's measurement maps would do the same, but they hide every detection that lacks the measurement.
 */
@groovy.transform.CompileStatic
class YaaggsHeatMap implements PathOverlay {

    static final double OPACITY = 0.4d
    // Between these widths of a tile on screen the tint fades out, so that glands are judged in their true colours.
    static final double FULL_TINT_PX = 200d
    static final double NO_TINT_PX = 600d

    OverlayOptions options
    ImageData imageData
    List<PathObject> tiles

    @Override
    void paintOverlay(Graphics2D graphics, ImageRegion region, double downsample, ImageData<BufferedImage> shown, boolean completely) {
        if (!imageData.is(shown) || !options.getShowDetections() || options.getFillDetections())
            return
        def canvas = (Graphics2D) graphics.create()
        canvas.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_OFF)  // or seams show
        for (tile in tiles) {
            def roi = tile.getROI()
            def box = new Rectangle2D.Double(roi.getBoundsX(), roi.getBoundsY(), roi.getBoundsWidth(), roi.getBoundsHeight())
            boolean deleted = tile.getParent() == null
            if (deleted || tile.getColor() == null || !box.intersects(region.getX(), region.getY(), region.getWidth(), region.getHeight()))
                continue
            double fade = Math.max(0d, Math.min(1d, (NO_TINT_PX - box.getWidth() / downsample) / (NO_TINT_PX - FULL_TINT_PX)))
            canvas.setColor(new Color(withOpacity(tile.getColor(), OPACITY * fade * options.getOpacity()), true))
            canvas.fill(box)
        }
        canvas.dispose()
    }

    /** Make the tiles' colours translucent, so that they hide nothing when QuPath's "Fill detections" is on. */
    static void makeTranslucent(List<PathObject> tiles) {
        for (tile in tiles) {
            if (tile.getColor() != null)
                tile.setColor(withOpacity(tile.getColor(), OPACITY))
        }
    }

    private static int withOpacity(int rgb, double opacity) {
        return ((int) Math.round(255d * opacity) << 24) | (rgb & 0xffffff)
    }
}
