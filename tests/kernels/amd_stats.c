// Compiles one SPIR-V compute kernel with AMD's compiler, on RADV's null device, and prints its
// statistics as NAME=VALUE lines. `scripts/check-kernels` builds it.
#include <stdio.h>
#include <vulkan/vulkan.h>

enum { BINDINGS = 32, MOST_STATISTICS = 64, OP_ENTRY_POINT = 15, GL_COMPUTE = 5 };

static uint32_t words[1 << 23];

static const char *entry_point(size_t count) {
    for (size_t at = 5; at < count; at += words[at] >> 16)
        if ((words[at] & 0xffff) == OP_ENTRY_POINT && words[at + 1] == GL_COMPUTE) return (char *)&words[at + 3];
    return NULL;
}

static VkDevice open_device(void) {
    VkInstance instance;
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkPhysicalDevice adapter;
    uint32_t count = 1;
    if (vkCreateInstance(&instance_info, NULL, &instance) || vkEnumeratePhysicalDevices(instance, &count, &adapter) || !count)
        return NULL;
    VkPhysicalDeviceFeatures features = {.robustBufferAccess = 1, .shaderInt64 = 1, .shaderFloat64 = 1};
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, .pipelineExecutableInfo = 1};
    const char *extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &statistics, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue, .enabledExtensionCount = 1,
                               .ppEnabledExtensionNames = &extension, .pEnabledFeatures = &features};
    VkDevice device;
    return vkCreateDevice(adapter, &info, NULL, &device) ? NULL : device;
}

// The kernel's set and its guard's each have a uniform buffer, then storage buffers. That is close enough to compile.
static VkPipelineLayout any_layout(VkDevice device) {
    VkDescriptorSetLayoutBinding bindings[BINDINGS];
    for (int at = 0; at < BINDINGS; at++)
        bindings[at] = (VkDescriptorSetLayoutBinding){
            at, at ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayoutCreateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .bindingCount = BINDINGS, .pBindings = bindings};
    VkDescriptorSetLayout set;
    vkCreateDescriptorSetLayout(device, &set_info, NULL, &set);
    VkPushConstantRange immediates = {VK_SHADER_STAGE_COMPUTE_BIT, 0, 128};
    VkPipelineLayoutCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 2,
                                       .pSetLayouts = (VkDescriptorSetLayout[]){set, set},
                                       .pushConstantRangeCount = 1, .pPushConstantRanges = &immediates};
    VkPipelineLayout layout;
    vkCreatePipelineLayout(device, &info, NULL, &layout);
    return layout;
}

int main(int count, char **arguments) {
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file) return fputs("usage: amd_stats KERNEL.spv\n", stderr), 2;
    size_t size = fread(words, 1, sizeof words, file);
    const char *name = entry_point(size / 4);
    VkDevice device = open_device();
    if (!name || !device) return fputs("no compute entry point, or no RADV null device\n", stderr), 1;

    VkShaderModule module;
    VkShaderModuleCreateInfo module_info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = words};
    vkCreateShaderModule(device, &module_info, NULL, &module);
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module, .pName = name},
        .layout = any_layout(device)};
    VkPipeline pipeline;
    if (vkCreateComputePipelines(device, NULL, 1, &info, NULL, &pipeline)) return fputs("it does not compile\n", stderr), 1;

    VkPipelineExecutableStatisticKHR found[MOST_STATISTICS];
    for (int at = 0; at < MOST_STATISTICS; at++)
        found[at] = (VkPipelineExecutableStatisticKHR){VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    uint32_t found_count = MOST_STATISTICS;
    VkPipelineExecutableInfoKHR executable = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline};
    ((PFN_vkGetPipelineExecutableStatisticsKHR)vkGetDeviceProcAddr(device, "vkGetPipelineExecutableStatisticsKHR"))(
        device, &executable, &found_count, found);
    for (uint32_t at = 0; at < found_count; at++) printf("%s=%zu\n", found[at].name, (size_t)found[at].value.u64);
}
