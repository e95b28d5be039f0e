<?xml version="1.0" encoding="UTF-8"?>
<!-- For whatever publishes raw images: Fast DDS's usual transports, but its 512 kB of shared memory
     would hold a fifth of one 720p frame. Other machines are still reached, over UDP. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>same_machine</transport_id>
      <type>SHM</type>
      <segment_size>67108864</segment_size>
      <port_queue_capacity>4096</port_queue_capacity>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>other_machines</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="raw_images" is_default_profile="true">
    <rtps>
      <useBuiltinTransports>false</useBuiltinTransports>
      <userTransports>
        <transport_id>same_machine</transport_id>
        <transport_id>other_machines</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
