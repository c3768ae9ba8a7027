# Prometheus rules. They expect the daemon to be scraped as the job yaaggs-omero.
groups:
  - name: yaaggs-omero
    rules:
      - alert: YaaggsDown
        expr: up{job="yaaggs-omero"} == 0 or yaaggs_healthy == 0
        for: 15m
        annotations:
          summary: The daemon is down or cannot work. Run `yaaggs-omero status`, and then `check`.
      - alert: YaaggsResultsNotPublished
        expr: yaaggs_unpublished_results > 0 or yaaggs_refused_results > 0
        for: 2h
        annotations:
          summary: Results have not reached OMERO or a QuPath project.
      - alert: YaaggsOurFault
        expr: yaaggs_our_fault_slides > 0
        for: 30m
        annotations:
          summary: Slides wait because the program or its machine fails on them. `yaaggs-omero status` gives the cause.
      - alert: YaaggsCasesStuck
        expr: yaaggs_stuck_cases > 0
        for: 1d
        annotations:
          summary: Cases wait for something that will not come by itself. `yaaggs-omero status` says how to release them.
      - alert: YaaggsQueueStuck
        expr: yaaggs_oldest_waiting_seconds > 86400 unless on (instance) delta(yaaggs_graded_slides[6h]) > 0
        annotations:
          summary: Slides have waited for a day, and none was graded in six hours.
      - alert: YaaggsManySetAside
        # The metric is absent until the first slide is set aside, and then counts as 0.
        expr: >-
          sum by (instance) (yaaggs_not_graded_slides)
          - min_over_time((sum by (instance) (yaaggs_not_graded_slides) or 0 * sum by (instance) (yaaggs_healthy))[1d:15m]) > 20
        annotations:
          summary: Over 20 slides got no grade in a day.
      - alert: YaaggsMoreFlagged
        expr: yaaggs_recent_flagged_ratio - avg_over_time(yaaggs_recent_flagged_ratio[14d] offset 1d) > 0.15 and yaaggs_recent_slides >= 200
        for: 1h
        annotations:
          summary: Far more slides are flagged than usual. Has the stain or the scanner changed?
      - alert: YaaggsGradeMixShifted
        expr: abs(yaaggs_recent_grade_ratio - avg_over_time(yaaggs_recent_grade_ratio[14d] offset 1d)) > 0.15 and on (instance) yaaggs_recent_slides >= 200
        for: 1h
        annotations:
          summary: The share of grade group {{ $labels.grade_group }} has shifted. Has the stain or the scanner changed?
