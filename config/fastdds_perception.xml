<?xml version="1.0" encoding="UTF-8"?>
<!-- For whatever takes raw images from a driver with Fast DDS's defaults: UDP alone, which
     bypasses the driver's small shared memory. It needs net.core.rmem_max of 4 MB or more. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="raw_images" is_default_profile="true">
    <rtps>
      <listenSocketBufferSize>16777216</listenSocketBufferSize>
      <builtinTransports>UDPv4</builtinTransports>
    </rtps>
  </participant>
</profiles>
