/* One run of polyad als: what als.c fills in, and als_report.c prints. */
#ifndef CLI_ALS_RUN_H
#define CLI_ALS_RUN_H

#include <polyad/als_io.h>

typedef struct als_run {
    polyad_context *context;
    const char *path;
    polyad_ratings_file file, test;
    polyad_recommender earlier, result;
    polyad_als_model start;
    polyad_als_options options;
    polyad_als_report report;
    bool is_tested;
    int64_t top; /* the length of the lists that are judged, or 0 */
    polyad_als_accuracy accuracy;
    double read_seconds, test_seconds, write_seconds;
} als_run;

polyad_status print_als_report(const als_run *run);

#endif
