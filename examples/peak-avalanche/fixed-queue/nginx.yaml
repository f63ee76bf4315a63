apiVersion: v1
kind: ConfigMap
metadata:
  name: catalogue-nginx
  namespace: shop
data:
  default.conf: |
    server {
      listen 8081;
      include fastcgi_params;
      fastcgi_param SCRIPT_FILENAME /var/www/html/index.php;

      location / {
        fastcgi_pass 127.0.0.1:9000;
      }
    }
