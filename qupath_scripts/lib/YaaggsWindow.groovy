import javafx.application.Platform
import javafx.beans.value.ChangeListener
import javafx.geometry.Insets
import javafx.geometry.Pos
import javafx.scene.control.Label
import javafx.scene.input.KeyCombination
import javafx.scene.layout.StackPane
import qupath.fx.dialogs.Dialogs
import qupath.fx.utils.FXUtils
import qupath.lib.gui.prefs.PathPrefs
import qupath.lib.gui.tools.GuiTools
import qupath.lib.images.ImageData
import qupath.lib.objects.hierarchy.events.PathObjectHierarchyListener
import qupath.lib.scripting.ScriptParameters

/** Every call to QuPath's windows. Any thread may use it. */
class YaaggsWindow {

    static final String TITLE = 'YAAGGS'
    static final String LISTENER = 'yaaggs.listener'  // a key among the main window's properties
    static final String SHOWN = 'yaaggs.shown'  // a key among a viewer's properties, for the layer and the caption
    static final double SPOT_SHARE = 0.55  // of the viewer's width or height
    static final double OVERVIEW_PX = 170  // the room that QuPath's overview takes, in the viewer's other corner
    static final String CAPTION_STYLE =
        '-fx-background-color: rgba(0, 0, 0, 0.72); -fx-text-fill: white; -fx-padding: 6 10; -fx-background-radius: 4;'

    def gui

    /** Add our menu, and show results as each image opens. Doing it again replaces both. */
    static void addMenu(gui) {
        def command = { String name, String step, String key = null ->
            def item = gui.installCommand("Extensions>YAAGGS>${name}".toString(), { run(gui, step) })
            if (key)
                gui.setAccelerator(item, KeyCombination.valueOf(key))  // the item's own accelerator is bound
        }
        Platform.runLater {
            command('Show results', 'showResults')
            command('Next spot', 'nextSpot', 'F7')
            command('Confirm or correct', 'confirmOrCorrect', 'F8')
            command('Update project', 'updateProject')
            def listener = greeter(gui)
            ChangeListener earlier = gui.getStage().getProperties().put(LISTENER, listener)
            if (earlier != null)
                gui.imageDataProperty().removeListener(earlier)
            gui.imageDataProperty().addListener(listener)
            run(gui, 'greet')
        }
        ignoreEndOfScript(gui.getImageData())
    }

    void tell(String message) {
        Dialogs.showInfoNotification(TITLE, message)
    }

    /** Return the choice that was clicked, or null if the user cancels. */
    String ask(String message, List choices) {
        return FXUtils.callOnApplicationThread { YaaggsQuestion.ask(gui.getStage(), TITLE, message, choices) }
    }

    /** Show the heat map, and the words in a corner of the viewer, for as long as it holds this image. */
    void show(imageData, String words, List tiles) {
        Platform.runLater {
            def viewer = gui.getAllViewers().find { imageData.is(it.getImageData()) }
            if (viewer == null)
                return
            def view = viewer.getView()
            view.getProperties().get(SHOWN)?.call()
            YaaggsHeatMap.makeTranslucent(tiles)
            def layer = new YaaggsHeatMap(options: viewer.getOverlayOptions(), imageData: imageData, tiles: tiles)
            def caption = new Label(id: 'yaaggs-caption', text: words, style: CAPTION_STYLE, wrapText: true, maxWidth: 520, mouseTransparent: true)
            StackPane.setAlignment(caption, Pos.TOP_LEFT)
            StackPane.setMargin(caption, new Insets(10, OVERVIEW_PX, 10, 10))
            ChangeListener onLeaving = { property, before, now -> view.getProperties().get(SHOWN)?.call() }
            view.getProperties().put(SHOWN, {
                view.getProperties().remove(SHOWN)
                viewer.imageDataProperty().removeListener(onLeaving)
                viewer.getCustomOverlayLayers().remove(layer)
                view.getChildren().remove(caption)
            })
            viewer.imageDataProperty().addListener(onLeaving)
            viewer.getCustomOverlayLayers().add(layer)
            view.getChildren().add(caption)
        }
    }

    void goTo(object) {
        Platform.runLater {
            def roi = object.getROI()
            def viewer = gui.getViewer()
            double toFit = Math.max(roi.getBoundsWidth() / viewer.getView().getWidth(), roi.getBoundsHeight() / viewer.getView().getHeight())
            viewer.setDownsampleFactor(toFit / SPOT_SHARE)
            viewer.centerROI(roi)
            viewer.setSelectedObject(object)
        }
    }

    void refreshList() {
        Platform.runLater { gui.refreshProject() }
    }

    /** Open an entry and show its results. QuPath itself asks whether to save changes to the image that is left. */
    void open(entry) {
        Platform.runLater {
            def listener = gui.getStage().getProperties().containsKey(LISTENER) ? null : greeter(gui)
            if (listener != null)
                gui.imageDataProperty().addListener(listener)
            try {
                gui.openImageEntry(entry)
            } finally {
                if (listener != null)
                    gui.imageDataProperty().removeListener(listener)
            }
        }
    }

    /** The script editor marks the image as changed after every script. After one of ours, take that back. */
    static void ignoreEndOfScript(imageData) {
        if (imageData == null || imageData.isChanged() || Platform.isFxApplicationThread())
            return
        boolean isFirst = true  // the listener stays, since QuPath fails if one is removed during an event
        imageData.getHierarchy().addListener({ event ->
            def source = event.getSource()
            if (isFirst && source instanceof ScriptParameters && source.getFile()?.getName()?.startsWith('YAAGGS_'))
                imageData.setChanged(false)
            isFirst = false
        } as PathObjectHierarchyListener)
    }

    private static void run(gui, String step) {
        try {
            YaaggsReview.of(gui, gui.getProject(), gui.getImageData())."${step}"()
        } catch (IOException error) {
            Dialogs.showErrorMessage(TITLE, error.getMessage())
        }
    }

    /** Return a listener that greets each image once. It is also called when the user merely clicks on another viewer. */
    private static ChangeListener greeter(gui) {
        Set seen = Collections.newSetFromMap(new WeakHashMap())
        seen.addAll(gui.getAllViewers()*.getImageData())
        return { property, before, imageData ->
            if (imageData == null || !seen.add(imageData))
                return
            def review = YaaggsReview.of(gui, gui.getProject(), imageData)
            if (!review.hasResults())
                return
            prepare(gui, review.entry, imageData)  // at once, since QuPath's question comes next
            Platform.runLater { run(gui, 'greet') }
        } as ChangeListener
    }

    /** Give an image that has just opened its type, where QuPath would ask for it. That is no change by the user. */
    private static void prepare(gui, entry, imageData) {
        // QuPath marks an image as changed while reading it, if its entry and its file have different names.
        // Only an image that someone's script has put in the viewer can arrive with changes worth saving.
        boolean justRead = Thread.currentThread().getStackTrace().any { it.getMethodName() == 'openImageEntry' }
        boolean hadChanges = imageData.isChanged() && !justRead
        def server = imageData.getServer()
        boolean wouldAsk = PathPrefs.imageTypeSettingProperty().get() == PathPrefs.ImageTypeSetting.PROMPT
        if (wouldAsk && imageData.getImageType() == ImageData.ImageType.UNSET && server.isRGB()) {
            boolean graded = YaaggsResults.read(gui.getProject(), entry).header?.status == 'graded'
            imageData.setImageType(graded ? ImageData.ImageType.BRIGHTFIELD_H_E :
                GuiTools.estimateImageType(server, gui.getImageRegionStore().getThumbnail(server, 0, 0, true)))
        }
        imageData.setChanged(hadChanges)
    }
}
