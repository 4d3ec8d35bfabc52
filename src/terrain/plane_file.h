// The values of a plane that does not fit in memory, in a temporary file with no name.
#pragma once

#include "base/job.h"

typedef struct plane_file plane_file;

// All zeros, with the disk space already claimed. The job must outlive the file.
plane_file *plane_file_create(job *job, int width, int height, size_t element_size);
bool plane_file_check_room(job *job, uint64_t size);
void plane_file_free(plane_file *file);

// `area` lies inside the plane. An error fails the job, and what could not be read is zero.
void plane_file_read(plane_file *file, rect area, uint8_t *values, size_t stride_bytes);
void plane_file_write(plane_file *file, rect area, const uint8_t *values, size_t stride_bytes);
