import javafx.application.Platform
import javafx.beans.value.ChangeListener
import javafx.scene.input.KeyCombination
import qupath.fx.dialogs.Dialogs
import qupath.lib.color.ColorMaps
import qupath.lib.gui.tools.MeasurementMapper

/** Every call to QuPath's windows. Any thread may use it. */
class YaaggsWindow {

    static final String TITLE = 'YAAGGS'
    static final String GREETS = 'yaaggs.shows.results.on.opening'
    static final double SPOT_PX = 600  // on screen

    def gui

    static void addMenu(gui) {
        def run = { String step ->
            try {
                YaaggsReview.of(gui, gui.getProject(), gui.getImageData())."${step}"()
            } catch (IOException error) {
                Dialogs.showErrorMessage(TITLE, error.getMessage())
            }
        }
        Platform.runLater {
            gui.installCommand('Extensions>YAAGGS>Show results', { run('showResults') })
            gui.installCommand('Extensions>YAAGGS>Next spot', { run('nextSpot') }).setAccelerator(KeyCombination.valueOf('F7'))
            gui.installCommand('Extensions>YAAGGS>Confirm or correct', { run('confirmOrCorrect') }).setAccelerator(KeyCombination.valueOf('F8'))
            gui.installCommand('Extensions>YAAGGS>Update project', { run('updateProject') })
            if (System.setProperty(GREETS, 'true') == null)
                gui.imageDataProperty().addListener({ property, before, now -> Platform.runLater { run('greet') } } as ChangeListener)
        }
    }

    void tell(String message) {
        Dialogs.showInfoNotification(TITLE, message)
    }

    /** Null if the user cancels. */
    String ask(String message, List choices) {
        return Dialogs.showChoiceDialog(TITLE, message, choices, choices.first())
    }

    /** On a fixed scale, or a benign slide would look hot. */
    void showHeatMap(List tiles) {
        def mapper = new MeasurementMapper(ColorMaps.getColorMaps().get('Viridis'), 'Cancer probability', tiles)
        mapper.setDisplayMinValue(0)
        mapper.setDisplayMaxValue(1)
        Platform.runLater {
            def options = gui.getViewer().getOverlayOptions()
            options.setMeasurementMapper(mapper)
            options.setShowDetections(true)
            options.setFillDetections(true)
            options.setOpacity(Math.min(options.getOpacity(), 0.35f) as float)  // so that the glands show through
        }
    }

    void goTo(object) {
        Platform.runLater {
            def roi = object.getROI()
            gui.getViewer().setDownsampleFactor(Math.max(roi.getBoundsWidth(), roi.getBoundsHeight()) / SPOT_PX)
            gui.getViewer().centerROI(roi)
            gui.getViewer().setSelectedObject(object)
        }
    }

    void refreshList() {
        Platform.runLater { gui.refreshProject() }
    }

    /** QuPath itself asks whether to save any changes to the image that is left. */
    void open(entry) {
        Platform.runLater {
            if (gui.openImageEntry(entry) && System.getProperty(GREETS) == null)
                YaaggsReview.of(gui, gui.getProject(), gui.getImageData()).greet()
        }
    }
}
