/** What each script does. Every step returns what to tell the user, and all but the verdict run without a window. */
class YaaggsReview {

    static final String NO_IMAGE = 'Open an image of the project first.'

    def window  // a YaaggsWindow; null when headless, or when the image is not the one on screen
    def project
    def imageData

    static YaaggsReview of(gui, project, imageData) {
        // Loaded by name, since it compiles only where QuPath has its windows.
        boolean onScreen = gui != null && imageData === gui.getImageData()
        def window = onScreen ? YaaggsReview.classLoader.loadClass('YaaggsWindow').newInstance(gui: gui) : null
        return new YaaggsReview(window: window, project: project, imageData: imageData)
    }

    def getEntry() {
        return imageData == null ? null : project?.getEntry(imageData)
    }

    String showResults() {
        if (entry == null)
            return tell(NO_IMAGE)
        YaaggsStorage.requireWhole(entry, imageData)
        def results = YaaggsResults.read(project, entry, imageData)
        if (results.problem)
            return show(results.problem, [])
        boolean hadChanges = imageData.isChanged()
        int edited = YaaggsObjects.replace(imageData.getHierarchy(), results.objects)
        if (YaaggsList.update(project, entry)) {  // then others are likely out of date too
            YaaggsList.updateAll(project)
            project.syncChanges()
            window?.refreshList()
        }
        if (window != null)
            imageData.setChanged(hadChanges)  // ours can be shown again at any time, so QuPath need not ask to save them
        def spot = results.objects.find { YaaggsObjects.roleOf(it) == 'spot' }
        if (spot != null)  // found again by its id, since a person's edit of it may stand in its place
            window?.goTo(imageData.getHierarchy().getAllObjects(false).find { it.getID() == spot.getID() })
        def kept = edited ? "Objects that someone edited were kept: ${edited}." : null
        return show([results.words, verdictWords, kept].findAll().join('\n'), tiles)
    }

    /** Return whether the image has a results file, or objects of ours that may be left from a retracted result. */
    boolean hasResults() {
        return entry != null &&
            (YaaggsResults.fileOf(project, entry).exists() || imageData.getHierarchy().getAnnotationObjects().any(YaaggsObjects.&isUnedited))
    }

    /** Show the results of an image that has just opened, if it has any. */
    void greet() {
        if (hasResults())
            showResults()
    }

    String nextSpot() {
        if (entry == null)
            return tell(NO_IMAGE)
        def spots = YaaggsObjects.spots(imageData.getHierarchy())
        if (!spots)
            return showResults()
        def selection = imageData.getHierarchy().getSelectionModel()
        def current = selection.getSelectedObject()
        int next = (Math.max(spots.indexOf(current), YaaggsObjects.roleOf(current) == 'spot' ? 0 : -1) + 1) % spots.size()
        selection.setSelectedObject(spots[next])
        window?.goTo(spots[next])
        return tell("Spot ${next + 1} of ${spots.size()}: ${spots[next].getName()}")
    }

    String confirmOrCorrect() {
        if (entry == null || window == null)
            return tell(NO_IMAGE)
        def results = YaaggsResults.read(project, entry, imageData)
        if (results.header == null)
            return tell(results.problem ?: results.words)
        def choices = YaaggsVerdicts.choices(results.header)
        def finding = choices[window.ask("${entry.getImageName()}\n${results.words}".toString(), choices.keySet().toList())]
        if (finding == null)
            return finish('Nothing was stored.')
        YaaggsVerdicts.store(project, entry, results.header, finding)
        window.show(imageData, "${results.words}\n${verdictWords}".toString(), tiles)

        def next = YaaggsVerdicts.nextToReview(project, entry)
        if (next == null && YaaggsList.updateAll(project))
            next = YaaggsVerdicts.nextToReview(project, entry)
        project.syncChanges()
        window.refreshList()
        def stored = "Your verdict on ${entry.getImageName()} is stored: ${finding}."
        def message = tell(next == null ? "${stored} No slide is left to review." : stored)
        if (next != null)
            window.open(next)
        return message
    }

    String updateProject() {
        if (project == null)
            return tell('Open a project first.')
        int added = YaaggsList.addNewSlides(project)
        YaaggsList.removeDeparted(project, imageData ? project.getEntry(imageData) : null)
        YaaggsList.updateAll(project)
        project.syncChanges()
        window?.refreshList()
        return tell("The project list is up to date. New slides: ${added}.")
    }

    private List getTiles() {
        return imageData.getHierarchy().getTileObjects().findAll { YaaggsObjects.roleOf(it) }.toList()
    }

    private String getVerdictWords() {
        def finding = entry.getMetadataValue(YaaggsVerdicts.KEY)
        return finding ? "Latest verdict: ${finding}." : null
    }

    /** Show the heat map, with the words as a caption. A notification would vanish too soon, or outlast the slide. */
    private String show(String words, List tiles) {
        window?.show(imageData, words, tiles)
        return finish(words)
    }

    private String tell(String message) {
        window?.tell(message)
        return finish(message)
    }

    private String finish(String message) {
        window?.ignoreEndOfScript(imageData)
        return message
    }
}
