// A stand-in for libvulkan.so.1 that passes every call to the real loader, and makes a software
// driver act as hardware does. Put its folder in LD_LIBRARY_PATH, and set any of these:
//
//   MOCK_TYPE=1|2        It reports an integrated or a discrete GPU, which has uncached memory too.
//   MOCK_NO_64_BITS=1    Its shaders have no 64-bit types.
//   MOCK_LOW_LIMITS=1    Its workgroups have WebGPU's default limits, which every GPU reaches.
//   MOCK_SCREEN_HZ=N     The only present mode is Fifo, at N refreshes a second.
//   MOCK_KILL_AT=N       Work recorded after submission N is skipped with no error, as on Metal.
//   MOCK_KILL_ONLY=1|2   Of that work, only the dispatches or only the first copy is skipped.
//   MOCK_LOSE_AT=N       The device is lost at submission N.
//   MOCK_DUMP=FOLDER     Each kernel's SPIR-V goes there, and a file `log` with a line for each event.
//   MOCK_DESCRIBE=1      The adapter is named "described", and a dispatch with a label is not run. The log gets
//                        "kernel FILE WORKGROUPS BIND-GROUP BINDING:BYTES,... LABEL" for it. Labels need WGPU_DEBUG=1.
#define _GNU_SOURCE
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#define CALLS(X)                                                                                \
    X(vkGetDeviceProcAddr) X(vkGetPhysicalDeviceProperties) X(vkGetPhysicalDeviceProperties2)   \
    X(vkGetPhysicalDeviceFeatures) X(vkGetPhysicalDeviceFeatures2)                              \
    X(vkGetPhysicalDeviceMemoryProperties)                                                      \
    X(vkGetBufferMemoryRequirements) X(vkAllocateMemory) X(vkMapMemory) X(vkCreateShaderModule) \
    X(vkCmdDispatch) X(vkCmdCopyBuffer) X(vkQueueSubmit) X(vkWaitSemaphores)                    \
    X(vkGetSemaphoreCounterValue) X(vkGetPhysicalDeviceSurfacePresentModesKHR)                  \
    X(vkAcquireNextImageKHR) X(vkCreateComputePipelines) X(vkCmdBindPipeline)                   \
    X(vkUpdateDescriptorSets) X(vkCmdBindDescriptorSets) X(vkCmdBeginDebugUtilsLabelEXT)        \
    X(vkCmdEndDebugUtilsLabelEXT)
#define DECLARE(name) static PFN_##name real_##name;
CALLS(DECLARE)

enum { UNCACHED_MEMORY, CACHED_MEMORY };
enum { ONLY_DISPATCHES = 1, ONLY_FIRST_COPY };

static atomic_int submissions, is_lost, killed_copies;
// The allocator maps a block right after it allocates it.
static __thread VkMemoryAllocateInfo last_allocation;

// What the next dispatch will run with. A pass's label lies at depth 1, and a dispatch's own at depth 2.
static __thread struct { const void *pipeline, *group; char label[256]; int depth; } bound;

// A text for each shader module, pipeline and bind group. Handles are reused, so the newest comes first.
static struct Note { struct Note *older; const void *handle; char text[]; } *notes;
static pthread_mutex_t notes_lock = PTHREAD_MUTEX_INITIALIZER;

static int setting(const char *name) { return getenv(name) ? atoi(getenv(name)) : 0; }

static FILE *open_dump(const char *name, const char *mode) {
    char path[4096];
    if (!getenv("MOCK_DUMP")) return NULL;
    snprintf(path, sizeof path, "%s/%s", getenv("MOCK_DUMP"), name);
    return fopen(path, mode);
}

#define LOG(...) do { FILE *log = open_dump("log", "a"); if (log) fprintf(log, __VA_ARGS__), fclose(log); } while (0)

static void note(const void *handle, const char *text) {
    if (!setting("MOCK_DESCRIBE")) return;
    struct Note *added = malloc(sizeof *added + strlen(text) + 1);
    added->handle = handle;
    strcpy(added->text, text);
    pthread_mutex_lock(&notes_lock);
    added->older = notes;
    notes = added;
    pthread_mutex_unlock(&notes_lock);
}

static const char *note_of(const void *handle) {
    pthread_mutex_lock(&notes_lock);
    const struct Note *found = notes;
    pthread_mutex_unlock(&notes_lock);
    while (found && found->handle != handle) found = found->older;
    return found ? found->text : "unknown";
}

static void disguise(VkPhysicalDeviceProperties *found) {
    // Under its own name, the driver would get the kernels that work around its limit on loops.
    if (setting("MOCK_DESCRIBE") && found->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) strcpy(found->deviceName, "described");
    if (setting("MOCK_TYPE")) found->deviceType = setting("MOCK_TYPE");
    if (!setting("MOCK_LOW_LIMITS")) return;
    found->limits.maxComputeSharedMemorySize = 16384;
    found->limits.maxComputeWorkGroupInvocations = 256;
}

static void mock_vkGetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties *found) {
    real_vkGetPhysicalDeviceProperties(device, found);
    disguise(found);
}

static void mock_vkGetPhysicalDeviceProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *found) {
    real_vkGetPhysicalDeviceProperties2(device, found);
    disguise(&found->properties);
}

static void mock_vkGetPhysicalDeviceFeatures(VkPhysicalDevice device, VkPhysicalDeviceFeatures *found) {
    real_vkGetPhysicalDeviceFeatures(device, found);
    if (setting("MOCK_NO_64_BITS")) found->shaderInt64 = found->shaderFloat64 = VK_FALSE;
}

static void mock_vkGetPhysicalDeviceFeatures2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2 *found) {
    real_vkGetPhysicalDeviceFeatures2(device, found);
    if (setting("MOCK_NO_64_BITS")) found->features.shaderInt64 = found->features.shaderFloat64 = VK_FALSE;
}

// The driver's one kind of memory is offered as two.
static void mock_vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties *found) {
    real_vkGetPhysicalDeviceMemoryProperties(device, found);
    if (!setting("MOCK_TYPE")) return;
    found->memoryTypeCount = 2;
    found->memoryTypes[CACHED_MEMORY] = found->memoryTypes[0];
    found->memoryTypes[CACHED_MEMORY].propertyFlags &= ~VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    found->memoryTypes[UNCACHED_MEMORY].propertyFlags &= ~VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
}

static void mock_vkGetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements *found) {
    real_vkGetBufferMemoryRequirements(device, buffer, found);
    if (setting("MOCK_TYPE")) found->memoryTypeBits |= 1 << CACHED_MEMORY;
}

static VkResult mock_vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                                      const VkAllocationCallbacks *allocator, VkDeviceMemory *made) {
    VkMemoryAllocateInfo real = last_allocation = *info;
    if (setting("MOCK_TYPE")) real.memoryTypeIndex = 0;
    return real_vkAllocateMemory(device, &real, allocator, made);
}

static VkResult mock_vkMapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                                 VkMemoryMapFlags flags, void **address) {
    VkResult result = real_vkMapMemory(device, memory, offset, size, flags, address);
    if (setting("MOCK_TYPE") && last_allocation.memoryTypeIndex == UNCACHED_MEMORY)
        LOG("uncached %zu %zu\n", (size_t)*address, (size_t)last_allocation.allocationSize);
    return result;
}

static VkResult mock_vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                          const VkAllocationCallbacks *allocator, VkShaderModule *made) {
    uint32_t hash = 2166136261u;  // This is FNV-1a, by words.
    for (size_t word = 0; word < info->codeSize / 4; word++) hash = (hash ^ info->pCode[word]) * 16777619;
    char name[16];
    snprintf(name, sizeof name, "%08x.spv", hash);
    FILE *file = open_dump(name, "wb");
    if (file) fwrite(info->pCode, 1, info->codeSize, file), fclose(file);
    VkResult result = real_vkCreateShaderModule(device, info, allocator, made);
    if (result == VK_SUCCESS) note(*made, name);
    return result;
}

static VkResult mock_vkCreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                              const VkComputePipelineCreateInfo *infos,
                                              const VkAllocationCallbacks *allocator, VkPipeline *made) {
    VkResult result = real_vkCreateComputePipelines(device, cache, count, infos, allocator, made);
    for (uint32_t at = 0; result == VK_SUCCESS && at < count; at++) note(made[at], note_of(infos[at].stage.module));
    return result;
}

// wgpu writes all of one bind group in one call.
static void mock_vkUpdateDescriptorSets(VkDevice device, uint32_t count, const VkWriteDescriptorSet *writes,
                                        uint32_t copy_count, const VkCopyDescriptorSet *copies) {
    char sizes[4096] = "";
    size_t length = 0;
    for (uint32_t at = 0; at < count && length < sizeof sizes; at++)
        if (writes[at].descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)
            length += snprintf(sizes + length, sizeof sizes - length, "%u:%zu,", writes[at].dstBinding,
                               (size_t)writes[at].pBufferInfo->range);
    if (length) note(writes->dstSet, sizes);
    real_vkUpdateDescriptorSets(device, count, writes, copy_count, copies);
}

static void mock_vkCmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
    bound.pipeline = pipeline;
    real_vkCmdBindPipeline(commands, point, pipeline);
}

static void mock_vkCmdBindDescriptorSets(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
                                         uint32_t first, uint32_t count, const VkDescriptorSet *sets,
                                         uint32_t offset_count, const uint32_t *offsets) {
    if (first == 0) bound.group = sets[0];
    real_vkCmdBindDescriptorSets(commands, point, layout, first, count, sets, offset_count, offsets);
}

static void mock_vkCmdBeginDebugUtilsLabelEXT(VkCommandBuffer commands, const VkDebugUtilsLabelEXT *label) {
    bound.depth++;
    snprintf(bound.label, sizeof bound.label, "%s", label->pLabelName);
    real_vkCmdBeginDebugUtilsLabelEXT(commands, label);
}

static void mock_vkCmdEndDebugUtilsLabelEXT(VkCommandBuffer commands) {
    bound.depth--;
    real_vkCmdEndDebugUtilsLabelEXT(commands);
}

static int is_killing(int which) {
    int only = setting("MOCK_KILL_ONLY");
    return setting("MOCK_KILL_AT") && submissions == setting("MOCK_KILL_AT") && (!only || only == which);
}

static void mock_vkCmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    LOG("dispatch %u\n", x * y * z);
    if (setting("MOCK_DESCRIBE") && bound.depth > 1)
        LOG("kernel %s %u %p %s %s\n", note_of(bound.pipeline), x * y * z, bound.group, note_of(bound.group), bound.label);
    else if (is_killing(ONLY_DISPATCHES)) LOG("killed\n");
    else real_vkCmdDispatch(commands, x, y, z);
}

static void mock_vkCmdCopyBuffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to, uint32_t count,
                                 const VkBufferCopy *regions) {
    // Copies up to the first dispatch share a command buffer, so they would fail together.
    static __thread VkCommandBuffer first;
    int is_killed = is_killing(ONLY_FIRST_COPY);
    if (is_killed && setting("MOCK_KILL_ONLY")) {
        if (killed_copies++ == 0) first = commands;
        is_killed = commands == first;
    }
    if (is_killed) LOG("killed\n");
    else real_vkCmdCopyBuffer(commands, from, to, count, regions);
}

static VkResult mock_vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence) {
    LOG("submit\n");
    if (is_lost) return VK_ERROR_DEVICE_LOST;
    is_lost = ++submissions == setting("MOCK_LOSE_AT");
    return real_vkQueueSubmit(queue, count, infos, fence);
}

static VkResult mock_vkWaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    if (gettid() != getpid()) LOG("wait off the main thread\n");
    VkResult result = real_vkWaitSemaphores(device, info, timeout);
    return is_lost ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult mock_vkGetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t *value) {
    VkResult result = real_vkGetSemaphoreCounterValue(device, semaphore, value);
    return is_lost ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult mock_vkGetPhysicalDeviceSurfacePresentModesKHR(VkPhysicalDevice device, VkSurfaceKHR surface,
                                                               uint32_t *count, VkPresentModeKHR *modes) {
    if (!setting("MOCK_SCREEN_HZ")) return real_vkGetPhysicalDeviceSurfacePresentModesKHR(device, surface, count, modes);
    *count = 1;
    if (modes) modes[0] = VK_PRESENT_MODE_FIFO_KHR;
    return VK_SUCCESS;
}

// Like a swap chain, this lets the program be two refreshes ahead.
static VkResult mock_vkAcquireNextImageKHR(VkDevice device, VkSwapchainKHR chain, uint64_t timeout,
                                           VkSemaphore semaphore, VkFence fence, uint32_t *index) {
    static double refresh;
    if (setting("MOCK_SCREEN_HZ")) {
        struct timespec clock;
        clock_gettime(CLOCK_MONOTONIC, &clock);
        double period = 1.0 / setting("MOCK_SCREEN_HZ"), now = clock.tv_sec + clock.tv_nsec * 1e-9;
        refresh = (refresh < now - 2 * period ? now - 2 * period : refresh) + period;
        if (refresh > now) usleep((refresh - now) * 1e6);
    }
    LOG("acquire\n");
    return real_vkAcquireNextImageKHR(device, chain, timeout, semaphore, fence, index);
}

static PFN_vkVoidFunction wrap(const char *name, PFN_vkVoidFunction real);

static PFN_vkVoidFunction mock_vkGetDeviceProcAddr(VkDevice device, const char *name) {
    return wrap(name, real_vkGetDeviceProcAddr(device, name));
}

static PFN_vkVoidFunction wrap(const char *name, PFN_vkVoidFunction real) {
    if (!real) return NULL;
    if (!strcmp(name, "vkGetPhysicalDeviceProperties2KHR")) name = "vkGetPhysicalDeviceProperties2";
    if (!strcmp(name, "vkGetPhysicalDeviceFeatures2KHR")) name = "vkGetPhysicalDeviceFeatures2";
#define WRAP(call) if (!strcmp(name, #call)) return real_##call = (PFN_##call)real, (PFN_vkVoidFunction)mock_##call;
    CALLS(WRAP)
    return real;
}

// The build defines REAL_LOADER as the path of the system's libvulkan.so.1.
PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    static PFN_vkGetInstanceProcAddr real;
    if (!real) real = dlsym(dlopen(REAL_LOADER, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND), "vkGetInstanceProcAddr");
    return wrap(name, real(instance, name));
}
