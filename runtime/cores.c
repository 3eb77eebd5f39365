#include "runtime/cores.h"

#include "runtime/openmp.h"

#include <hwloc.h>
#include <stdio.h>

enum {
    USUAL_CACHE_BYTES = 512 << 10
};

/* How many allowed hardware threads of the same core come before this one. */
static int allowed_before(hwloc_obj_t thread, hwloc_const_cpuset_t allowed)
{
    int count = 0;
    if (thread->parent->type == HWLOC_OBJ_CORE)
        for (hwloc_obj_t sibling = thread->prev_sibling; sibling; sibling = sibling->prev_sibling)
            count += hwloc_bitmap_isset(allowed, sibling->os_index);
    return count;
}

/* Appends each core's allowed thread number `turn`, and says whether there was any. */
static bool take_turn(hwloc_topology_t topology, hwloc_const_cpuset_t allowed, int turn, struct cores *cores)
{
    int before = cores->thread_count;
    hwloc_obj_t thread = NULL;
    while ((thread = hwloc_get_next_obj_inside_cpuset_by_type(topology, allowed, HWLOC_OBJ_PU, thread))) {
        if (allowed_before(thread, allowed) == turn && cores->thread_count < STARPU_MAXCPUS) {
            cores->numa_nodes[cores->thread_count] = hwloc_bitmap_first(thread->nodeset);
            cores->threads[cores->thread_count++] = thread->logical_index;
        }
        CPU_SET(thread->os_index, &cores->mask);
    }
    return cores->thread_count > before;
}

/* GCC's OpenMP pins the first thread before `main`, and LLVM's when it is first asked. */
static int count_openmp_places(void)
{
    return omp_get_place_proc_ids && omp_get_proc_bind() ? omp_get_num_places() : 0;
}

/* Under OMP_PROC_BIND, the threads of the other places may not exist yet. */
static void allow_openmp_places(int places, hwloc_cpuset_t allowed)
{
    for (int place = 0; place < places; place++) {
        int processors[CPU_SETSIZE];
        int count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            continue;
        omp_get_place_proc_ids(place, processors);
        for (int i = 0; i < count; i++)
            hwloc_bitmap_set(allowed, (unsigned)processors[i]);
    }
}

static polyad_status find_allowed(hwloc_topology_t topology, const polyad_context_options *options,
                                  hwloc_cpuset_t allowed)
{
    for (int i = 0; i < options->cpu_count; i++) {
        if (!hwloc_get_pu_obj_by_os_index(topology, (unsigned)options->cpus[i]))
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "there is no CPU %d that this process may use", options->cpus[i]);
        hwloc_bitmap_set(allowed, (unsigned)options->cpus[i]);
    }
    if (options->cpu_count)
        return POLYAD_OK;
    int places = count_openmp_places();
    /* The process's mask, not this thread's: the host may have pinned each thread to one core. */
    if (!hwloc_topology_is_thissystem(topology) || hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_PROCESS) != 0)
        hwloc_bitmap_fill(allowed);
    allow_openmp_places(places, allowed);
    return POLYAD_OK;
}

/* Cores that follow each other in hwloc's order share caches and memory. Returns whether no other rank has them. */
static bool keep_share(hwloc_topology_t topology, hwloc_cpuset_t allowed, struct share share)
{
    int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    int count = 0;
    for (hwloc_obj_t core = NULL; (core = hwloc_get_next_obj_covering_cpuset_by_depth(topology, allowed, depth, core));)
        count++;
    struct span kept = share_of(share, count);
    int index = 0;
    for (hwloc_obj_t core = NULL; (core = hwloc_get_next_obj_covering_cpuset_by_depth(topology, allowed, depth, core));
         index++)
        if (index < kept.begin || index >= kept.end)
            hwloc_bitmap_andnot(allowed, allowed, core->cpuset);
    return share.count <= count;
}

static void describe(hwloc_topology_t topology, hwloc_cpuset_t allowed, struct share share, struct cores *cores)
{
    cores->bindable = keep_share(topology, allowed, share) && hwloc_topology_is_thissystem(topology);
    take_turn(topology, allowed, 0, cores);
    cores->core_count = cores->thread_count;
    for (int turn = 1; take_turn(topology, allowed, turn, cores);)
        turn++;

    cores->machine_cores =
        (int)hwloc_get_nbobjs_by_depth(topology, hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE));
    cores->machine_numa_nodes = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE);
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    snprintf(cores->processor, sizeof cores->processor, "%s", model ? model : "processor");
    hwloc_obj_t cache = hwloc_get_obj_by_type(topology, HWLOC_OBJ_L2CACHE, 0);
    cores->cache_bytes = cache && cache->attr->cache.size ? (int64_t)cache->attr->cache.size : USUAL_CACHE_BYTES;
}

polyad_status polyad_find_cores(const polyad_context_options *options, const struct world *world, struct cores *cores)
{
    *cores = (struct cores){0};
    hwloc_topology_t topology = NULL;
    hwloc_cpuset_t allowed = hwloc_bitmap_alloc();
    polyad_status status = POLYAD_OK;
    if (allowed && hwloc_topology_init(&topology) == 0) {
        if (hwloc_topology_load(topology) == 0 && (status = find_allowed(topology, options, allowed)) == POLYAD_OK)
            describe(topology, allowed, world && !options->cpu_count ? world->cores : (struct share){0, 1}, cores);
        hwloc_topology_destroy(topology);
    }
    hwloc_bitmap_free(allowed);
    POLYAD_TRY(status);
    return cores->thread_count ? POLYAD_OK : polyad_fail(POLYAD_ERROR_DEVICE, "hwloc found no core to run on");
}

void polyad_find_domains(const struct cores *cores, int workers, struct domains *domains)
{
    *domains = (struct domains){0};
    for (int worker = 0; worker < workers; worker++) {
        int first = 0;
        while (cores->numa_nodes[first] != cores->numa_nodes[worker])
            first++;
        domains->of_worker[worker] = first == worker ? domains->count++ : domains->of_worker[first];
    }
    for (int domain = 0; domain < domains->count; domain++)
        for (int worker = 0; worker < workers; worker++)
            if (domains->of_worker[worker] == domain)
                domains->of_share[domains->workers++] = domain;
}
